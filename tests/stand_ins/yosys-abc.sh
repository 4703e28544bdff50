#!/bin/sh
# An ABC that never decides anything.
echo 'snl_UNK -1' >status
