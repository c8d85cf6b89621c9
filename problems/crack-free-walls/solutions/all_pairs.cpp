// Rows as 64-bit masks of their joints, with every pair of rows tested.
#include <cstdint>
#include <iostream>
#include <vector>

using Number = std::uint64_t;
constexpr Number MODULUS = 1'000'000'000'000'000'000;

void lay(int length, int width, Number joints, std::vector<Number>& rows) {
    for (int end : {length + 2, length + 3}) {
        if (end == width) rows.push_back(joints);
        if (end < width) lay(end, width, joints | Number{1} << end, rows);
    }
}

int main() {
    int width, height;
    std::cin >> width >> height;
    std::vector<Number> rows;
    lay(0, width, 0, rows);

    std::vector<std::vector<std::size_t>> neighbours(rows.size());
    for (std::size_t i = 0; i < rows.size(); i++)
        for (std::size_t j = 0; j < rows.size(); j++)
            if (!(rows[i] & rows[j])) neighbours[i].push_back(j);

    std::vector<Number> walls(rows.size(), 1);
    while (--height) {
        std::vector<Number> taller(rows.size());
        for (std::size_t i = 0; i < rows.size(); i++)
            for (std::size_t j : neighbours[i]) taller[i] = (taller[i] + walls[j]) % MODULUS;
        walls = taller;
    }
    Number total = 0;
    for (Number count : walls) total = (total + count) % MODULUS;
    std::cout << total << '\n';
}
