// Lets the reader of a pipe leave a few bytes for its writer.
#pragma once

#include "base/memory.h"

enum { LONGEST_NOTICE = 4096 };

// Post once, and for as long as this process lives. Does nothing where the system cannot.
void pipe_notice_post(int reading_end, Buffer notice);
// Empty until all of it is there, and so for ever if the reader is another program. The caller frees it.
Buffer pipe_notice_find(int writing_end);
