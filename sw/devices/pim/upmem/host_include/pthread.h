// Only programs that are built by the UPMEM tools' names find this.
#pragma once

#error \
    "threads are not possible: the host program runs on a simulated board with no operating system"
