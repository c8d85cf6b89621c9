// A row of blocks, each of concentric rings of dominoes. See the editorial.
#include <algorithm>
#include <iostream>

int board[100][100], labels;

// Lays a domino on the cell and the one to its right, or below it.
void lay(int row, int column, bool standing) {
    board[row][column] = board[row + standing][column + !standing] = ++labels;
}

void lay_column(int column, int top, int bottom) {
    for (int row = top; row < bottom; row += 2) lay(row, column, true);
}

void lay_row(int row, int left, int right) {
    for (int column = left; column < right; column += 2) lay(row, column, false);
}

// In a ring of odd height, the sides reach into the top row if `flipped`, or else the bottom one.
void lay_rings(int top, int bottom, int left, int right, bool flipped) {
    if (left >= right) return;
    if (top == bottom) return lay_row(top, left, right);
    bool odd = (bottom - top) % 2 == 0;
    int into_top = odd && flipped, into_bottom = odd && !flipped;
    lay_row(top, left + into_top, right - into_top);
    lay_row(bottom, left + into_bottom, right - into_bottom);
    for (int side : {left, right}) lay_column(side, top + 1 - into_top, bottom - 1 + into_bottom);
    lay_rings(top + 1, bottom - 1, left + 1, right - 1, flipped);
}

bool tile(int n, int m) {
    labels = 0;
    if (n * m % 2) return false;
    if (n <= 2) {
        if (n == 1) lay_row(0, 0, m - 1);
        for (int column = 0; n == 2 && column < m; column++) lay(0, column, true);
        return true;
    }
    int blocks = 1;
    while (blocks * (n + 1) + 1 < m) blocks++;
    if (blocks * (n - 1) - 1 > m) return false;

    bool even = n % 2 == 0;
    int spare = m + even - blocks * (n - 1), left = 0;
    if (even && spare > 2 * blocks + 1) lay_column(left++, 0, n - 1);
    for (int block = 0; block < blocks; block++) {
        int width = n - 1 - even + (block < spare / 2 ? 2 : 0);
        lay_rings(0, n - 1, left, left + width - 1, block % 2);
        left += width;
        if (even && left < m) lay_column(left++, 0, n - 1);
    }
    return true;
}

int main() {
    std::ios::sync_with_stdio(false);
    std::cin.tie(nullptr);
    int cases, n, m;
    for (std::cin >> cases; cases--;) {
        std::cin >> n >> m;
        if (!tile(std::min(n, m), std::max(n, m))) {
            std::cout << "Impossible!\n";
            continue;
        }
        for (int row = 0; row < n; row++)
            for (int column = 0; column < m; column++)
                std::cout << (n <= m ? board[row][column] : board[column][row])
                          << (column + 1 < m ? ' ' : '\n');
    }
}
