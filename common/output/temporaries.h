// Temporary files that go away when the tool fails or gets a signal that it can catch.
#pragma once

// Creates a hidden file in the folder of `beside`. Returns its descriptor and *path, or -1 with errno set.
int temporary_create(const char *beside, char **path);
// Has such a signal call `also` as well, which must be safe in a signal handler.
void temporaries_share_signals(void (*also)(void));
// Call once the file has been renamed. Frees the path.
void temporary_forget(char *path);
