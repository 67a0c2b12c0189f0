// nanoflann builds and walks the tree. The points ask in the order of its leaves, so each query
// finds in the cache what the last one read.
#include "kernels/neighbours/kd_tree.hpp"

#include <nanoflann.hpp>

#include <algorithm>
#include <limits>

#include "kernels/runtime/cpu.hpp"

namespace slender::kernels {
namespace {

// The points in float64, with the names that nanoflann asks for.
struct TreePoints {
  explicit TreePoints(const Neighbours& op) : columns(op.x.columns) {
    values.reserve(Index{op.count} * columns);
    for (int point = 0; point < op.count; ++point) {
      for (int column = 0; column < columns; ++column)
        values.push_back(op.x.at(op.rows[point], column));
    }
  }

  const double* row(Index point) const { return &values[point * columns]; }

  std::size_t kdtree_get_point_count() const { return values.size() / columns; }
  double kdtree_get_pt(std::size_t point, std::size_t column) const { return row(point)[column]; }
  template <class Box>
  bool kdtree_get_bbox(Box& /*box*/) const {
    return false;
  }

  int columns;
  std::vector<double> values;
};

using KdTree = nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<double, TreePoints>,
                                                   TreePoints>;

// A search tells its results of every point nearer than their worstDist().
// NOLINTBEGIN(readability-identifier-naming)
struct NearestResults {
  // A little too far, so that neither a tie nor the rounding of a box's distance hides a point.
  double worstDist() const {
    return list.worst() * (1 + 1e-12) + std::numeric_limits<double>::min();
  }
  bool addPoint(double squared_distance, std::uint32_t point) const {
    if (static_cast<int>(point) != asker) list.offer(squared_distance, static_cast<int>(point));
    return true;
  }
  static bool full() { return true; }
  static void sort() {}

  NeighbourList list;
  int asker;
};

struct EveryPoint {
  static double worstDist() { return INFINITY; }
  bool addPoint(double /*squared_distance*/, std::uint32_t point) {
    in_leaf_order.push_back(static_cast<int>(point));
    return true;
  }
  static bool full() { return true; }
  static void sort() {}

  std::vector<int> in_leaf_order;
};
// NOLINTEND(readability-identifier-naming)

}  // namespace

void search_kd_tree(const Cpu& cpu, const Neighbours& op) {
  constexpr int kLeafPoints = 20;
  const TreePoints points(op);
  const KdTree tree(points.columns, points, {kLeafPoints});
  EveryPoint all;
  tree.findNeighbors(all, points.row(0), {});

  cpu.parallel_for(op.count, 256, [&](Share share) {
    // The points' own lists lie far apart in memory, and a search would wait for each.
    double squared[Neighbours::kMaxK];
    std::int32_t numbers[Neighbours::kMaxK];
    for (Index turn = share.begin; turn < share.end && !cpu.stop_requested(); ++turn) {
      const int point = all.in_leaf_order[turn];
      NearestResults nearest{{squared, numbers, op.k}, point};
      nearest.list.clear();
      tree.findNeighbors(nearest, points.row(point), {});
      std::copy_n(squared, op.k, op.list(point).squared);
      std::copy_n(numbers, op.k, op.list(point).numbers);
    }
  });
}

}  // namespace slender::kernels
