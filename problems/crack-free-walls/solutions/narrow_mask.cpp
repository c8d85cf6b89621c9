// Right for the 32 x 10 wall. Beyond it, joints fall off the 32-bit masks and the count wraps round.
#include <cstdint>
#include <iostream>
#include <numeric>
#include <vector>

std::vector<std::uint32_t> rows_of(int width) {
    if (width < 2) return {};
    if (width < 4) return {0};
    std::vector<std::uint32_t> rows;
    for (int joint : {width - 2, width - 3})
        for (std::uint32_t row : rows_of(joint))
            rows.push_back(static_cast<std::uint32_t>(row | std::uint64_t{1} << joint));
    return rows;
}

int main() {
    int width, height;
    std::cin >> width >> height;
    const auto rows = rows_of(width);

    std::vector<std::pair<int, int>> fitting;
    for (int i = 0; i < int(rows.size()); i++)
        for (int j = 0; j < int(rows.size()); j++)
            if ((rows[i] & rows[j]) == 0) fitting.emplace_back(i, j);

    std::vector<std::uint64_t> walls(rows.size(), 1);
    for (int row = 1; row < height; row++) {
        std::vector<std::uint64_t> taller(rows.size());
        for (auto [above, below] : fitting) taller[above] += walls[below];
        walls.swap(taller);
    }
    std::cout << std::accumulate(walls.begin(), walls.end(), std::uint64_t{0}) << '\n';
}
