#pragma once

/// All of covey. Functions take a MatrixView, an options struct and optionally a Context, and throw
/// std::invalid_argument for bad arguments and std::bad_alloc for a job that cannot fit.

#include "covey/distance/pairwise.hpp"
#include "covey/distance/standardize.hpp"
#include "covey/hierarchy/cophenetic.hpp"
#include "covey/hierarchy/dendrogram.hpp"
#include "covey/hierarchy/diana.hpp"
#include "covey/hierarchy/linkage.hpp"
#include "covey/hierarchy/mona.hpp"
#include "covey/hierarchy/nearest_cluster.hpp"
#include "covey/hierarchy/optimal_order.hpp"
#include "covey/partition/choose_k.hpp"
#include "covey/partition/condorcet.hpp"
#include "covey/partition/isodata.hpp"
#include "covey/partition/kmeans.hpp"
#include "covey/partition/scores.hpp"
#include "covey/partition/silhouette.hpp"
#include "covey/som/quality.hpp"
#include "covey/som/som.hpp"
#include "covey/version.hpp"
#include "covey/vq/lbg.hpp"
