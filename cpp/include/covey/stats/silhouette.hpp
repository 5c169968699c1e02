#pragma once

#include "covey/distance/distances.hpp"
#include "covey/stats/groups.hpp"

namespace covey {

namespace detail {

/// Mean distances from each item to its own and its nearest other cluster. The items are sorted by
/// cluster and cut into bands, and every band must meet all bands in ascending order.
template <class T>
class ClusterDistances {
 public:
  static constexpr Index band = 256;

  ClusterDistances(const Distances<T>& distances, const Groups& groups, const Context& context)
      : distances_(distances),
        groups_(groups),
        context_(context),
        columns_(distances.columns(groups.rows, context)),
        sums_(columns_.size()),
        own_(columns_.size()),
        nearest_(columns_.size(), infinity<double>) {}

  /// Measures each pair of two bands once, for both. The first band must not be the later one.
  void meet(Index first, Index second) {
    constexpr Index height = Distances<T>::block_rows;
    static constexpr double zeros[band] = {};
    const Index n = columns_.size(), left = second * band, width = std::min(band, n - left);
    Buffer<T> block(height * width);
    for (Index top = first * band; top < std::min(n, (first + 1) * band); top += height) {
      const Index count = std::min(height, n - top);
      distances_.block(std::span(columns_.items).subspan(top, count), columns_, left, left + width,
                       block.data());
      for (Index from = left; from < left + width; from = end_of_cluster(from)) {
        const Index to = std::min(left + width, end_of_cluster(from));
        for (Index r = 0; r < count; ++r)
          sums_[top + r] +=
              kernels<ScanKernels<T>>().sum(&block[r * width + from - left], to - from);
        if (to == end_of_cluster(from)) close(cluster_at(from), top, top + count);
      }
      for (Index r = 0; r < count && first < second; ++r) {
        kernels<ScanKernels<T>>().add_scaled(&block[r * width], zeros, 1, width, &sums_[left]);
        if (top + r + 1 == end_of_cluster(top + r)) close(cluster_at(top + r), left, left + width);
      }
      context_.poll();
    }
  }

  Buffer<double> silhouettes() const {
    Buffer<double> values(columns_.size());
    for (Index place = 0; place < columns_.size(); ++place) {
      const Index others = groups_.size(cluster_at(place)) - 1;
      const double inside = others ? own_[place] / double(others) : 0,
                   scale = std::max(inside, nearest_[place]);
      values[groups_.rows[place]] = others && scale > 0 ? (nearest_[place] - inside) / scale : 0;
    }
    return values;
  }

 private:
  Index cluster_at(Index place) const { return groups_.of_row[groups_.rows[place]]; }
  Index end_of_cluster(Index place) const { return groups_.starts[cluster_at(place) + 1]; }

  /// The items in [begin, end) have now met all of this cluster.
  COVEY_NOINLINE void close(Index cluster, Index begin, Index end) {
    for (Index place = begin; place < end; ++place) {
      const double sum = std::exchange(sums_[place], 0);
      require(std::isfinite(sum), "the sum of the distances would overflow; rescale the data");
      if (place >= groups_.starts[cluster] && place < groups_.starts[cluster + 1])
        own_[place] = sum;
      else
        nearest_[place] = std::min(nearest_[place], sum / double(groups_.size(cluster)));
    }
  }

  const Distances<T>& distances_;
  const Groups& groups_;
  const Context& context_;
  const typename Distances<T>::Columns columns_;
  std::vector<double> sums_, own_, nearest_;
};

template <class T>
Buffer<double> silhouettes_of(const Distances<T>& distances, LabelSpan labels,
                              const Context& context) {
  constexpr Index band = ClusterDistances<T>::band;
  const Groups groups(labels, distances.size());
  groups.require_comparable("the silhouette");
  ClusterDistances<T> means(distances, groups, context);
  const Index bands = ceil_div(distances.size(), band);
  // Pairs of bands whose numbers have the same sum share no band, so they can run side by side.
  for (Index sum = 0, done = 0; sum < 2 * bands - 1; ++sum) {
    const Index lowest = std::max<Index>(0, sum - bands + 1), count = sum / 2 - lowest + 1;
    context.parallel_for(count, band * band * distances.pair_cost(), [&](Index begin, Index end) {
      for (Index first = lowest + begin; first < lowest + end; ++first)
        means.meet(first, sum - first);
    });
    done += count;
    context.report(done, pair_count(bands + 1));
  }
  return means.silhouettes();
}

inline double mean_of(const Buffer<double>& values) {
  return std::reduce(values.begin(), values.end()) / double(values.size());
}

}  // namespace detail

/// Rousseeuw's silhouette of each row, exact and with no n x n matrix. 0 for a row on its own.
/// The labels must make from 2 to n - 1 clusters.
template <Real T>
Buffer<double> silhouette_samples(MatrixView<T> X, LabelSpan labels, const Metric& metric = {},
                                  const Context& context = Context{}) {
  return detail::silhouettes_of(detail::ObservedDistances<T>(X, metric, context), labels, context);
}

/// The same from a condensed matrix or a Dissimilarity.
template <GivenDistances Input>
Buffer<double> silhouette_samples(const Input& distances, LabelSpan labels,
                                  const Context& context = Context{}) {
  return detail::silhouettes_of(detail::distances_of(distances, context), labels, context);
}

/// The mean silhouette.
template <Real T>
double silhouette(MatrixView<T> X, LabelSpan labels, const Metric& metric = {},
                  const Context& context = Context{}) {
  return detail::mean_of(silhouette_samples(X, labels, metric, context));
}

/// The same from a condensed matrix or a Dissimilarity.
template <GivenDistances Input>
double silhouette(const Input& distances, LabelSpan labels, const Context& context = Context{}) {
  return detail::mean_of(silhouette_samples(distances, labels, context));
}

}  // namespace covey
