// The farthest village from any other is an end of a longest path.
#include <algorithm>

#include "village.h"

using std::vector;
using Roads = vector<vector<std::pair<int, int>>>;

static vector<int> distances(const Roads &roads, int start) {
    vector<int> distance(roads.size(), -1), queue = {start};
    distance[start] = 0;
    for (unsigned i = 0; i < queue.size(); i++)
        for (auto [next, length] : roads[queue[i]])
            if (distance[next] < 0) {
                distance[next] = distance[queue[i]] + length;
                queue.push_back(next);
            }
    return distance;
}

static int largest(const vector<int> &distance) {
    return std::max_element(distance.begin(), distance.end()) - distance.begin();
}

vector<int> farthest(int n, vector<int> u, vector<int> v, vector<int> length) {
    Roads roads(n);
    for (int i = 0; i < n - 1; i++) {
        roads[u[i]].push_back({v[i], length[i]});
        roads[v[i]].push_back({u[i], length[i]});
    }
    vector<int> from_a = distances(roads, largest(distances(roads, 0)));
    vector<int> from_b = distances(roads, largest(from_a));
    for (int i = 0; i < n; i++) from_a[i] = std::max(from_a[i], from_b[i]);
    return from_a;
}
