#pragma once

#include "covey/core/random.hpp"
#include "covey/neighbors/dense_scan.hpp"
#include "covey/partition/evidence/gap.hpp"
#include "covey/partition/evidence/valley.hpp"

/// How clearly two groups of rows stand apart: the valley on the line that best tells them apart.
namespace covey::detail {

/// From this much evidence on, a valley is real. docs/partitions.md has the hit rates.
inline constexpr double clear_valley = 5;
/// This much proves nothing alone, but is more than a cut through one group tends to show.
inline constexpr double likely_valley = 2.5;

struct Separation {
  double evidence = Valley::no_valley;  // see Valley::evidence
  double distance = 0;                  // between the means, in standard deviations on the line
  double fair_distance = 0;             // less what fitting the line to these rows has added
};

/// Two groups' rows, each measured from its own group's mean.
class GroupPair {
 public:
  /// Takes at most these many rows of each group.
  template <class T>
  GroupPair(MatrixView<T> X, const Group& low, const Group& high, std::array<Index, 2> most)
      : low_mean_(low.mean),
        sizes_{double(low.rows.size()), double(high.rows.size())},
        taken_{std::min(std::ssize(low.rows), most[0]), std::min(std::ssize(high.rows), most[1])},
        unit_(1 / std::sqrt(squared_distance(low.mean.data(), high.mean.data(), X.cols))),
        residuals_(Matrix<float>::uninitialized(taken_[0] + taken_[1], X.cols)),
        offset_(X.cols) {
    for (Index j = 0; j < X.cols; ++j) offset_[j] = float((high.mean[j] - low.mean[j]) * unit_);
    for (Index i = 0; i < residuals_.rows; ++i) {
      const Group& group = side_of(i) ? high : low;
      const Index nth = i - side_of(i) * taken_[0];
      const T* row = X.row(group.rows[nth * std::ssize(group.rows) / taken_[side_of(i)]]);
      kernels<ScanKernels<T>>().to_float32(row, group.mean.data(), unit_, X.cols,
                                           residuals_.row(i));
      spread_ += dot(residuals_.row(i), residuals_.row(i));
    }
  }

  /// Along the line that joins the means. Stretched groups that lie side by side overlap on that
  /// line, so where there are rows enough to tell their shape, Fisher's direction is tried too.
  /// `means` are those of all groups.
  Separation separation(const Matrix<double>& means) const {
    if (!std::isfinite(spread_) || residuals_.rows < 3) return {};
    const std::vector<Row> every_row = all_rows(residuals_.rows);
    Separation direct = along(offset_, /*whitened=*/false, every_row);
    // A small clump that lies inside the other group's range is chance, however tight it is.
    if (direct.distance < distance_of_a_cut()) direct.evidence = std::min(direct.evidence, 0.0);
    // A shallow valley must not vanish among the rows that face each other, if a fair share do.
    if (direct.evidence >= clear_valley && direct.distance < far_apart) {
      const std::vector<Row> facing = facing_rows(means);
      if (std::ssize(facing) * 5 > residuals_.rows) {
        const double evidence = along(offset_, /*whitened=*/false, facing).evidence;
        if (evidence < 0) direct.evidence = evidence;
      }
    }
    const Index d = residuals_.cols;
    if (direct.evidence >= clear_valley || d == 1 || residuals_.rows < rows_per_column * d)
      return direct;
    const std::vector<float> across = fisher_direction();
    // At the solution, this product is the squared distance in deviations, over the rows.
    const double distance = std::sqrt(dot(across.data(), offset_.data()) * double(residuals_.rows));
    return distance > fisher_gain * std::max(direct.distance, distance_of_a_cut())
               ? along(across, /*whitened=*/true, every_row)
               : direct;
  }

  /// Standard deviations between the means from which no cut through one cloud can explain a gap.
  static constexpr double far_apart = 5.5;

 private:
  /// With fewer rows, Fisher's direction fits their noise. It must also gain this much distance.
  static constexpr Index rows_per_column = 15;
  static constexpr double fisher_gain = 1.3;
  /// k-means chose the sides as well as the line, which widens the gap further.
  static constexpr double blur_margin = 1.5;
  /// Each step undoes the stretch along one more axis.
  static constexpr Index gradient_steps = 4;

  int side_of(Index i) const { return i >= taken_[0]; }

  /// About how many deviations apart the parts of one Gaussian lie if it is cut into these sizes:
  /// 2.65 for halves, and more for a thin tail.
  double distance_of_a_cut() const {
    const double rarity = (sizes_[0] + sizes_[1]) / std::min(sizes_[0], sizes_[1]);
    return std::max(2.5, 0.3 + std::sqrt(2 * std::log(rarity)));
  }

  double dot(const float* a, const float* b) const {
    return kernels<ScanKernels<float>>().dot(a, b, residuals_.cols);
  }

  /// The rows that lie behind the border of the two groups, seen along the line. A cell narrows
  /// where third cells come between, and that thins the line as a valley would.
  std::vector<Row> facing_rows(const Matrix<double>& means) const {
    const Index d = residuals_.cols;
    Matrix<float> rivals(1, d);  // the low mean comes first, and stands for both groups
    std::vector<float> place(d);
    for (Index g = 0; g < means.rows; ++g) {
      kernels<ScanKernels<double>>().to_float32(means.row(g), low_mean_.data(), unit_, d,
                                                place.data());
      const double from_low = dot(place.data(), place.data());
      const double from_high = squared_distance(place.data(), offset_.data(), d);
      if (std::min(from_low, from_high) > 1e-6 && from_low < 100) rivals.append(place.data());
    }
    Matrix<float> on_border = residuals_;
    for (Index i = 0; i < on_border.rows; ++i) {
      const float slide = float(0.5 - dot(residuals_.row(i), offset_.data()));
      for (Index j = 0; j < d; ++j) on_border.row(i)[j] += slide * offset_[j];
    }
    const Labels nearest = predict(on_border.view(), rivals.view(), Context(1));
    std::vector<Row> facing = all_rows(residuals_.rows);
    std::erase_if(facing, [&](Row i) { return nearest[i] != 0; });
    const bool both_sides = !facing.empty() && side_of(facing.front()) != side_of(facing.back());
    return both_sides ? facing : std::vector<Row>();
  }

  /// Solves (scatter + ridge) direction = offset by conjugate gradients.
  std::vector<float> fisher_direction() const {
    const Index d = residuals_.cols;
    const double ridge = spread_ / double(residuals_.rows);
    std::vector<float> direction(d), remainder = offset_, search = offset_, image(d);
    const auto add = [d](std::vector<float>& sum, double factor, const float* values) {
      for (Index j = 0; j < d; ++j) sum[j] += float(factor) * values[j];
    };
    double left = dot(remainder.data(), remainder.data());
    for (Index step = 0; step < std::min(d, gradient_steps) && left > 0.02 && ridge > 1e-12;
         ++step) {
      std::ranges::fill(image, 0.0f);
      add(image, ridge, search.data());
      for (Index i = 0; i < residuals_.rows; ++i)
        add(image, dot(residuals_.row(i), search.data()), residuals_.row(i));
      const double length = left / dot(search.data(), image.data());
      add(direction, length, search.data());
      add(remainder, -length, image.data());
      const double before = std::exchange(left, dot(remainder.data(), remainder.data()));
      for (Index j = 0; j < d; ++j) search[j] = remainder[j] + float(left / before) * search[j];
    }
    return direction;
  }

  /// The line was fitted to these very rows, which in many columns opens a gap in pure noise. So
  /// each row is moved back by its own pull on its mean, and blurred by the error of the line.
  Separation along(const std::vector<float>& direction, bool whitened,
                   std::span<const Row> rows) const {
    const Index n = residuals_.rows;
    const double length = std::sqrt(dot(direction.data(), direction.data()));
    const double distance = dot(offset_.data(), direction.data()) / length;
    std::vector<LinePoint> points(n);
    double variance = 0;
    for (Index i = 0; i < n; ++i) {
      const double position = dot(residuals_.row(i), direction.data()) / length;
      points[i] = {.position = position, .side = side_of(i)};
      variance += position * position / double(n - 2);
    }
    const double off_the_line = whitened ? variance * double(residuals_.cols - 1)
                                         : std::max(0.0, spread_ / double(n - 2) - variance);
    const double pulls[2] = {off_the_line / sizes_[0] / distance,
                             off_the_line / sizes_[1] / distance};
    const double blur = blur_margin * std::sqrt(variance * (pulls[0] + pulls[1]) / distance);
    Random random(n);
    for (LinePoint& point : points) {
      point.position += point.side ? distance - pulls[1] : pulls[0];
      point.position += blur * std::sqrt(6.0) * (random.uniform() + random.uniform() - 1);
    }
    std::vector<LinePoint> chosen;
    for (const Row row : rows) chosen.push_back(points[row]);
    const Valley valley(std::move(chosen),
                        {sizes_[0] / double(taken_[0]), sizes_[1] / double(taken_[1])});
    return {.evidence = valley.evidence(),
            .distance = distance / std::sqrt(variance),
            .fair_distance = (distance - pulls[0] - pulls[1]) / std::sqrt(variance)};
  }

  const std::vector<double>& low_mean_;
  const std::array<double, 2> sizes_;
  const std::array<Index, 2> taken_;
  const double unit_;  // puts the means 1 apart, so that float32 is enough at any scale
  Matrix<float> residuals_;
  std::vector<float> offset_;  // from the low mean to the high one
  double spread_ = 0;          // the sum of the squared residuals
};

/// More rows of a group would only make ripples that are too shallow to matter look certain.
inline constexpr Index most_rows_of_a_group = 1000;

/// `means` are those of all groups, these two among them.
template <class T>
Separation valley_between(MatrixView<T> X, const Group& low, const Group& high,
                          const Matrix<double>& means) {
  const Index sizes[2] = {std::ssize(low.rows), std::ssize(high.rows)};
  const Separation quick =
      GroupPair(X, low, high, {most_rows_of_a_group, most_rows_of_a_group}).separation(means);
  const auto [fewer, more] = std::minmax(sizes[0], sizes[1]);
  const Index stride = std::max<Index>(1, fewer / most_rows_of_a_group);
  const bool is_lopsided = more > 2 * stride * most_rows_of_a_group;
  const bool is_in_doubt =
      (quick.evidence >= clear_valley) != (quick.distance >= GroupPair::far_apart);
  if (!is_lopsided || !is_in_doubt) return quick;
  // A thin sample of the large group cannot show whether the way to the small one is empty.
  return GroupPair(X, low, high, {sizes[0] / stride, sizes[1] / stride}).separation(means);
}

/// Whether the groups lie farther apart than the parts of one cloud would, be the valley ever so
/// faint.
inline bool is_far(const Separation& separation) {
  return separation.fair_distance >= GroupPair::far_apart;
}

/// By the valley or by the empty gap, whichever shows more.
template <class T>
Separation separation_of(MatrixView<T> X, const Group& low, const Group& high,
                         const Matrix<double>& means) {
  Separation separation = valley_between(X, low, high, means);
  if (is_far(separation))
    separation.evidence = std::max(separation.evidence, gap_evidence(X, low, high));
  return separation;
}

}  // namespace covey::detail
