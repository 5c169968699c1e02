#pragma once

#include "covey/distance/distances.hpp"
#include "covey/partition/scores.hpp"

namespace covey {

/// Rousseeuw's silhouette of each item, exact and with no n x n matrix. 0 for an item on its own.
template <Real T>
Buffer<double> silhouette_samples(const Distances<T>& distances, LabelSpan labels,
                                  const Context& context = Context{}) {
  constexpr Index height = Distances<T>::block_rows, width = Distances<T>::stream_width / 2;
  const Index n = distances.size();
  const detail::Groups groups(labels, n);
  groups.require_comparable("the silhouette");
  const auto columns = distances.columns(groups.rows, context);  // so that a cluster is a range
  const std::vector<Row> rows = all_rows(n);
  Buffer<double> silhouettes(n);
  context.parallel_for(
      ceil_div(n, height), double(height * n) * distances.pair_cost(), [&](Index begin, Index end) {
        Buffer<T> block(height * std::min(n, width));
        for (Index top = begin * height; top < std::min(n, end * height); top += height) {
          const Index count = std::min(height, n - top);
          double sums[height] = {}, own[height] = {}, nearest[height];
          std::ranges::fill(nearest, infinity<double>);
          for (Index left = 0, group = 0; left < n; left += width) {
            const Index right = std::min(n, left + width);
            distances.block(std::span(rows).subspan(top, count), columns, left, right,
                            block.data());
            for (Index from = left, to; from < right; from = to) {
              to = std::min<Index>(right, groups.starts[group + 1]);
              for (Index r = 0; r < count; ++r)
                sums[r] += kernels<T>().sum(&block[r * (right - left) + from - left], to - from);
              if (to < groups.starts[group + 1]) continue;
              for (Index r = 0; r < count; ++r) {
                const double sum = std::exchange(sums[r], 0);
                require(std::isfinite(sum),
                        "the sum of the distances would overflow; rescale the data");
                if (groups.of_row[top + r] == group)
                  own[r] = sum;
                else
                  nearest[r] = std::min(nearest[r], sum / double(groups.size(group)));
              }
              ++group;
            }
          }
          for (Index r = 0; r < count; ++r) {
            const Index others = groups.size(groups.of_row[top + r]) - 1;
            const double inside = others ? own[r] / double(others) : 0,
                         scale = std::max(inside, nearest[r]);
            silhouettes[top + r] = others && scale > 0 ? (nearest[r] - inside) / scale : 0;
          }
          context.report(top, n);
        }
      });
  return silhouettes;
}

template <Real T>
Buffer<double> silhouette_samples(MatrixView<T> X, LabelSpan labels, const Metric& metric = {},
                                  const Context& context = Context{}) {
  return silhouette_samples(Distances<T>(X, metric, context), labels, context);
}

/// The mean silhouette.
template <Real T>
double silhouette(MatrixView<T> X, LabelSpan labels, const Metric& metric = {},
                  const Context& context = Context{}) {
  const Buffer<double> samples = silhouette_samples(X, labels, metric, context);
  return std::reduce(samples.begin(), samples.end()) / double(X.rows);
}

}  // namespace covey
