// Roles that are kept in another file. Private to the roles.
#pragma once

#include "renderers/roles/lookup.h"

bool find_in_companion(const Lookup *lookup, Role role, Layer *layer, Error *error);
