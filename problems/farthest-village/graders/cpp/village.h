#include <vector>

std::vector<int> farthest(int n, std::vector<int> u, std::vector<int> v, std::vector<int> length);
