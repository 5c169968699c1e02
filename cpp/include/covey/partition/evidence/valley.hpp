#pragma once

#include <array>
#include <cmath>

#include "covey/core/matrix.hpp"

/// The evidence that the density of points on a line dips between two peaks. No single cloud with
/// one peak has such a dip, whatever its shape, so skew and long tails do not pass for groups.
namespace covey::detail {

struct LinePoint {
  double position;
  int side;  // 0 for the lower group, 1 for the higher
};

class Valley {
 public:
  /// `masses` says how many rows a point of each side stands for. Neither side may be empty.
  Valley(std::vector<LinePoint> points, std::array<double, 2> masses) {
    std::ranges::sort(points, {}, &LinePoint::position);
    double mass_below = 0;
    for (const LinePoint& point : points) {
      members_[point.side].push_back(std::ssize(positions_));
      positions_.push_back(point.position);
      mass_below_.push_back(mass_below + masses[point.side] / 2);
      mass_below += masses[point.side];
    }
  }

  /// The log of the likelihood ratio by which the emptiest stretch between the peaks is thinner
  /// than the lower peak, less the log of the number of stretches that could have been so by
  /// chance. It is near or below 0 where there is no valley.
  double evidence() const {
    const Stretch low_peak = densest(members_[0]), high_peak = densest(members_[1]);
    const Stretch between{.first = (low_peak.first + low_peak.last) / 2,
                          .last = (high_peak.first + high_peak.last + 1) / 2};
    const double places = 2 * double(std::min(members_[0].size(), members_[1].size()));
    const bool low_is_smaller = members_[0].size() < members_[1].size();
    double best = no_valley;
    for (Index steps = between.steps(); steps > 0; steps = steps * 5 / 8) {
      const Stretch dip = widest(between, steps);
      if (width(dip) < narrowest_dip * std::min(width(low_peak), width(high_peak))) break;
      const Stretch below{.first = low_peak.first, .last = std::min(low_peak.last, dip.first)};
      const Stretch above{.first = std::max(high_peak.first, dip.last), .last = high_peak.last};
      const double ratio = std::min(log_ratio(peak_rate(below, 0), rate_in(dip)),
                                    log_ratio(peak_rate(above, 1), rate_in(dip)));
      // Few stretches lie as near to a small group as a dip that is right beside it.
      const Index reach = low_is_smaller ? dip.last - between.first : between.last - dip.first;
      const double chances =
          std::min(std::max(places, 2 * double(reach)), double(between.steps())) / double(steps);
      best = std::max(best, ratio - std::log(std::max(1.0, chances)));
    }
    // Large groups offer more cuts and stretches to try, and a few points in all offer fewer.
    const double size = std::max(places, std::min(double(positions_.size()), usual_size));
    return best - size_penalty * std::log(size / usual_size);
  }

  static constexpr double no_valley = -10;

 private:
  /// From one sorted point to a later one.
  struct Stretch {
    Index first, last;
    Index steps() const { return last - first; }
  };

  /// A density, and the number of steps between points that it was estimated from.
  struct Rate {
    double steps, density;
  };

  /// The share of a group that counts as its peak. More would take in the slopes.
  static constexpr double peak_share = 0.6;
  /// A dip narrower than this share of a peak is a crack, which chance opens in any large sample.
  static constexpr double narrowest_dip = 0.3;
  /// Set on generated data, so that chance gives about the same evidence at every size.
  static constexpr double usual_size = 100, size_penalty = 0.6;

  double width(Stretch stretch) const {
    return positions_[stretch.last] - positions_[stretch.first];
  }

  Stretch densest(const std::vector<Index>& members) const {
    const Index count = std::ssize(members);
    const Index steps = std::min(count - 1, Index(std::ceil(peak_share * double(count))));
    Stretch best{.first = members[0], .last = members[steps]};
    for (Index i = 1; i + steps < count; ++i)
      if (const Stretch next{.first = members[i], .last = members[i + steps]};
          width(next) < width(best))
        best = next;
    return best;
  }

  Stretch widest(Stretch within, Index steps) const {
    Stretch best{.first = within.first, .last = within.first + steps};
    for (Index i = within.first + 1; i + steps <= within.last; ++i)
      if (const Stretch next{.first = i, .last = i + steps}; width(next) > width(best)) best = next;
    return best;
  }

  /// Equal points have no width. The floor keeps their density finite.
  double density(double mass, double length) const {
    return mass / std::max(length, 1e-12 * (positions_.back() - positions_.front()));
  }

  Rate rate_in(Stretch stretch) const {
    const double mass = mass_below_[stretch.last] - mass_below_[stretch.first];
    return {.steps = double(stretch.steps()), .density = density(mass, width(stretch))};
  }

  /// A lone row has no width of its own, so it is given that of the other group.
  Rate peak_rate(Stretch peak, int side) const {
    if (peak.steps() > 0) return rate_in(peak);
    const std::vector<Index>& others = members_[1 - side];
    if (members_[side].size() > 1 || others.size() == 1) return {.steps = 0, .density = 0};
    const double mass = mass_below_.back() / double(positions_.size());
    return {.steps = 1, .density = density(mass, width({others.front(), others.back()}))};
  }

  /// Of two rates of a Poisson process against one; negative if the peak is the thinner.
  static double log_ratio(Rate peak, Rate dip) {
    if (peak.steps == 0) return no_valley;
    const double pooled =
        (peak.steps + dip.steps) / (peak.steps / peak.density + dip.steps / dip.density);
    const double ratio =
        peak.steps * std::log(peak.density / pooled) + dip.steps * std::log(dip.density / pooled);
    return peak.density > dip.density ? ratio : -ratio;
  }

  std::vector<double> positions_, mass_below_;
  std::array<std::vector<Index>, 2> members_;  // each side's places among the sorted points
};

}  // namespace covey::detail
