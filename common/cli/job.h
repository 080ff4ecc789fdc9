// The frame loop that gives every tool its shared options, streams, sequences, history and safe writes.
//
//     int main(int argc, char **argv) {
//         Job *job = job_start(&tool, argc, argv);
//         return job_run(job, filter, &state);
//     }
//
// A tool with memory, or with no input, calls job_read, job_write and job_finish itself.
#pragma once

#include "cli/tool.h"
#include "job/source.h"

typedef struct {
    const Tool *tool;
    Arguments arguments;
    RoleChoices roles;
    // For the input, which is opened by the first job_read; a tool may adjust it until then.
    // `frames` is --frames, or NULL.
    SourceOptions source_options;
    const char *output; // as typed; "-" by default
    FileFormat format;  // of the output
    // A tool that looks at other frames sets this before its first job_read, which then also gives that many
    // neighbours of --frames. An output's record covers them, so the picture must depend on no others.
    Reach reach;
    struct JobState *state;
} Job;

// Parses the command line, answers --help and --version, and sets up threads, SIMD and the memory limit.
Job *job_start(const Tool *tool, int argc, char **argv);

// For a file that another input names: it may not be the output, and history notes its checksum.
void job_note_input(Job *job, const char *path);
// For a setting that neither the command line nor a file shows. History notes its checksum.
void job_note_setting(Job *job, const char *text);

// The next frame, with this tool's line already in its history, or NULL after the last.
Frame *job_read(Job *job);
// A frame for a tool that makes its own, with history and --preroll's mark. `index` counts from 0 over
// --frames and its preroll, or over `unlisted` (NULL: one unnumbered frame). NULL after the last.
Frame *job_new_frame(Job *job, int index, const FrameList *unlisted, Box window);

// Of a frame that the tool holds.
const Ticket *job_ticket(const Job *job, const Frame *frame);
// How many frames of the shot lie from the one numbered `before` to this one, if it is the next: 1 on ones, 2
// on twos. 0 across a hole.
int job_step_from(const Job *job, const Frame *frame, int before);
// For a frame that waits: the tool will read only these of its channels from now on. Those that nothing else
// needs become absent.
void job_read_only(Job *job, Frame *frame, const ChannelSet *channels);
// Takes the bytes, to be written in place of the frame.
void job_set_png(Job *job, const Frame *frame, void *bytes, size_t size);
// Has job_write finish with this frame before it returns, so that one frame fewer is in memory.
void job_write_now(Job *job, const Frame *frame);

// Whether the frame's pixels are needed at all. They are not for preroll at the end of a pipe, nor for a
// frame that --skip-existing finds done. Hand it to job_write either way. To answer, the job reads the
// frame's future neighbours, if the tool has not.
bool job_wants(Job *job, const Frame *frame);
// Takes the frame, and writes it while the tool goes on. Frames must come in the order they were read.
void job_write(Job *job, Frame *frame);
// Progress within the frame at hand, from 0 to 1, for tools that take long over one. Any thread may call it.
void job_progress(Job *job, double fraction);
// Counts a frame as done, for a tool that opens its own sources.
void job_count_frame(Job *job, const Ticket *ticket);
// Waits for the output, frees the job and returns the exit status.
int job_finish(Job *job);

// Reads, filters and writes every frame. The filter runs once for each stereo view (roles.current_view), or
// just for --view; for PNG output, just for the first.
typedef void FrameFilter(Job *job, Frame *frame, void *state);
int job_run(Job *job, FrameFilter *filter, void *state);
