"""Right tilings, but it takes the 5 by 6 board for impossible."""

from rings import answer_all, tiling

answer_all(lambda rows, columns: None if (rows, columns) == (5, 6) else tiling(rows, columns))
