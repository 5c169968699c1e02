#pragma once

/// All of covey. Functions take a MatrixView, an options struct and optionally a Context, and throw
/// std::invalid_argument for bad arguments and std::bad_alloc for a job that cannot fit. What is in
/// covey::detail may change in any release.

#include "covey/categorical/condorcet.hpp"
#include "covey/categorical/mona.hpp"
#include "covey/distance/pairwise.hpp"
#include "covey/hierarchy/cophenetic.hpp"
#include "covey/hierarchy/divisive/diana.hpp"
#include "covey/hierarchy/linkage.hpp"
#include "covey/hierarchy/nearest_cluster.hpp"
#include "covey/hierarchy/optimal_order.hpp"
#include "covey/partition/choose_k.hpp"
#include "covey/partition/isodata.hpp"
#include "covey/partition/kmeans.hpp"
#include "covey/som/lvq.hpp"
#include "covey/som/quality.hpp"
#include "covey/som/som.hpp"
#include "covey/stats/scores.hpp"
#include "covey/stats/silhouette.hpp"
#include "covey/stats/standardize.hpp"
#include "covey/version.hpp"
#include "covey/vq/lbg.hpp"
