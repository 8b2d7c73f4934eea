#pragma once

/// Lets Ctrl-C unwind the stack, which removes a half-written file, before it ends the process.
namespace texeldb::cli::interrupt {

/// From now on the first SIGINT or SIGTERM is only noted. A second ends the process at once.
void defer();
bool is_noted();
/// Throws `ErrorKind::cancelled` if one was noted.
void check();
/// Ends the process as the noted signal would have, so that a calling script stops too.
void resume();

} // namespace texeldb::cli::interrupt
