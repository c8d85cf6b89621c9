// A memoised search over squares, which remembers the last c + 1 pawns as a bit mask.
// Right, but there are too many masks for 30 columns.
#include <cstdint>
#include <iostream>
#include <unordered_map>

int rows, columns;
std::unordered_map<std::uint64_t, std::int64_t> known;

// Bit i of `recent` is set if the pawn i + 1 squares back is white.
std::int64_t boards(int square, int white, std::uint64_t recent) {
    int left = rows * columns - square;
    if (white < 0 || white > left) return 0;
    if (left == 0) return 1;
    std::uint64_t key = (recent << 10 | square) << 10 | white;
    if (auto found = known.find(key); found != known.end()) return found->second;

    int column = square % columns;
    bool may_be_white = square < columns ||
                        ((column == 0 || (recent >> columns & 1)) &&
                         (column == columns - 1 || (recent >> (columns - 2) & 1)));
    std::uint64_t shifted = recent << 1 & ((std::uint64_t{2} << columns) - 1);
    std::int64_t count = boards(square + 1, white, shifted);
    if (may_be_white) count += boards(square + 1, white - 1, shifted | 1);
    return known[key] = count;
}

int main() {
    int white;
    std::cin >> rows >> columns >> white;
    std::cout << boards(0, white, 0) << '\n';
}
