#pragma once

// The build and the Python package read the version from here.
#define COVEY_VERSION "0.1.0"
