#include <cstdio>

#include "village.h"

int main() {
    int n;
    if (std::scanf("%d", &n) != 1) return 1;
    std::vector<int> u(n - 1), v(n - 1), length(n - 1);
    for (int i = 0; i < n - 1; i++)
        if (std::scanf("%d %d %d", &u[i], &v[i], &length[i]) != 3) return 1;
    const char *space = "";
    for (int distance : farthest(n, u, v, length)) {
        std::printf("%s%d", space, distance);
        space = " ";
    }
    std::puts("");
}
