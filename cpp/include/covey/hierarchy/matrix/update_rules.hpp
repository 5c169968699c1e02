#pragma once

#include <algorithm>

#include "covey/hierarchy/method.hpp"

/// Lance and Williams' updates. A rule is made from the weights of the merging clusters a and b
/// and their distance; it then gives the distance from the union to a cluster of weight w that
/// was x from a and y from b.
namespace covey::detail {

/// Calls use(make_rule), where make_rule(a, b, between) returns the rule for one merge.
template <class Use>
void with_update_rule(LinkageMethod method, Use use) {
  if (method == LinkageMethod::complete)
    use([](double, double, double) {
      return [](double x, double y, double) { return std::max(x, y); };
    });
  else if (method == LinkageMethod::ward)
    use([](double a, double b, double between) {
      return [=](double x, double y, double w) {
        return (a * x + b * y + w * (x + y - between)) / (a + b + w);
      };
    });
  else
    use([method](double a, double b, double between) {
      const double share = share_of_second(method, a, b), rest = share_of_second(method, b, a),
                   inside = is_geometric(method) ? share * rest * between : 0;
      return [=](double x, double y, double) { return rest * x + share * y - inside; };
    });
}

}  // namespace covey::detail
