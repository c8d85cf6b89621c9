// Plain backtracking from the last square to the first, so the boards come in another order.
#include <iostream>
#include <string>
#include <vector>

int rows, columns;
std::vector<std::string> board;

bool is_white(int row, int column) {
    return row < rows && 0 <= column && column < columns && board[row][column] == 'W';
}

void fill(int white, int black, int empty) {
    if (white < 0 || black < 0 || empty < 0) return;
    int square = white + black + empty - 1;
    if (square < 0) {
        for (int row = 0; row < rows; row++) std::cout << board[row] << (row + 1 < rows ? '/' : '\n');
        return;
    }
    int row = square / columns, column = square % columns;
    board[row][column] = '.';
    fill(white, black, empty - 1);
    board[row][column] = 'B';
    if (!is_white(row + 1, column - 1) && !is_white(row + 1, column + 1)) fill(white, black - 1, empty);
    board[row][column] = 'W';
    fill(white - 1, black, empty);
}

int main() {
    int white, black;
    std::cin >> rows >> columns >> white >> black;
    board.assign(rows, std::string(columns, '.'));
    fill(white, black, rows * columns - white - black);
}
