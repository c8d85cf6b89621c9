import java.util.Scanner;

/** Counts each shade's zigzags by the white pawns above them, and multiplies the polynomials. */
public class Zigzags {
    static long[] zigzags(int rows, int columns, int parity, int most) {
        long[][] ends = new long[rows + 2][most + 1];
        for (int row = parity; row <= rows + 1 && row / 2 <= most; row += 2) ends[row][row / 2] = 1;
        for (int column = 1; column < columns; column++) {
            long[][] longer = new long[rows + 2][most + 1];
            for (int row = 0; row <= rows + 1; row++) {
                for (int white = row / 2; white <= most; white++) {
                    if (row > 0) longer[row][white] += ends[row - 1][white - row / 2];
                    if (row <= rows) longer[row][white] += ends[row + 1][white - row / 2];
                }
            }
            ends = longer;
        }
        long[] totals = new long[most + 1];
        for (long[] end : ends) {
            for (int white = 0; white <= most; white++) totals[white] += end[white];
        }
        return totals;
    }

    static long boards(int rows, int columns, int white) {
        long count = columns == 1 ? 1 : 0;
        if (columns == 1) {
            for (int i = 1; i <= white; i++) count = count * (rows - i + 1) / i;
            return count;
        }
        long[] light = zigzags(rows, columns, 0, white), dark = zigzags(rows, columns, 1, white);
        for (int i = 0; i <= white; i++) count += light[i] * dark[white - i];
        return count;
    }

    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        System.out.println(boards(in.nextInt(), in.nextInt(), in.nextInt()));
    }
}
