// Lets a stage that saves files on the way, as with --tee, learn which files the stages after it read.
#pragma once

// Every stage calls these as it starts: the first for each path or pattern that it reads, and then the
// second.
void later_stages_announce_input(const char *name);
void later_stages_announce_done(void);

// For a stage that sends frames down this pipe.
void later_stages_follow(int pipe_descriptor);
// Ends the tool if one of them reads the file at `path`.
void refuse_if_read_later(const char *path);
