# Writes the man page PAGE from what PROGRAM and each of its commands print for --help.

get_filename_component(name "${PROGRAM}" NAME)

# Sets `result` to a help text that roff prints as it is.
function(help_text result)
  execute_process(COMMAND "${PROGRAM}" ${ARGN} --help OUTPUT_VARIABLE text OUTPUT_STRIP_TRAILING_WHITESPACE
                  COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\\" "\\e" text "${text}")
  string(REPLACE "-" "\\-" text "${text}")
  string(REGEX REPLACE "\n([.'])" "\n\\\\&\\1" text "${text}")
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

help_text(overview)
string(REGEX MATCH "^[^\n]*" summary "${overview}")
string(TOUPPER "${name}" title)
set(page ".TH ${title} 1 \"\" \"nodetwin ${VERSION}\"\n.SH NAME\n${name} \\- ${summary}\n")
string(APPEND page ".SH DESCRIPTION\n.nf\n${overview}\n.fi\n.SH COMMANDS\n")

string(REGEX MATCH "(Subcommands|SUBCOMMANDS):(\n  [^\n]*)*" listing "${overview}")
string(REGEX MATCHALL "\n  [a-z]+" commands "${listing}")
foreach(command IN LISTS commands)
  string(STRIP "${command}" command)
  help_text(text ${command})
  string(APPEND page ".SS ${name} ${command}\n.nf\n${text}\n.fi\n")
endforeach()

file(WRITE "${PAGE}" "${page}" [[
.SH EXIT STATUS
.TP
0
Done.
.TP
1
A check, a validation or a baseline gate failed.
.TP
2
Bad usage or bad input.
.TP
3
Not calibrated. The message gives the command to run on the real machine.
.TP
4
The machine failed: a device, a driver, a full disk.
.SH ENVIRONMENT
.TP
NODETWIN_PATH
Folders, separated by colons, in which a platform's name is looked up first.
.TP
XDG_DATA_HOME
The user's own platforms are in its folder nodetwin/platforms.
.SH SEE ALSO
.BR nodetwin (1),
.BR nodetwin\-calibrate (1),
and the manual in share/doc/nodetwin.
]])
