// A search from every village, in quadratic time.
#include <algorithm>

#include "village.h"

using std::vector;

static vector<vector<std::pair<int, int>>> roads;

static int deepest(int village, int parent) {
    int depth = 0;
    for (auto [next, length] : roads[village])
        if (next != parent) depth = std::max(depth, length + deepest(next, village));
    return depth;
}

vector<int> farthest(int n, vector<int> u, vector<int> v, vector<int> length) {
    roads.resize(n);
    for (int i = 0; i < n - 1; i++) {
        roads[u[i]].push_back({v[i], length[i]});
        roads[v[i]].push_back({u[i], length[i]});
    }
    vector<int> answer;
    for (int village = 0; village < n; village++) answer.push_back(deepest(village, -1));
    return answer;
}
