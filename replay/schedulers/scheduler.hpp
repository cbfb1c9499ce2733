#pragma once

// The path that schedulers written for release 0.1 include.
#include "replay/tasks/schedulers/scheduler.hpp"
