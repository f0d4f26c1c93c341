#!/bin/sh
# How the videos beside this were made: a grey field with a white square at its top left, ten frames a second.
set -e
run() { ffmpeg -v error -y "$@"; }
run -f lavfi -i color=gray:s=64x32:r=10:d=10,drawbox=w=16:h=16:c=white:t=fill -c:v libx264 -g 100 -bf 0 whole.mp4
run -ss 8 -i whole.mp4 -c copy trimmed.mp4
run -i whole.mp4 -f lavfi -i anullsrc=r=8000:cl=mono:d=20 -c:v copy -c:a flac -metadata_header_padding 0 long-sound.mkv
run -i whole.mp4 -c copy -movflags faststart -metadata:s:v rotate=270 sideways.mp4 # FFmpeg 6 and later: -display_rotation
rm whole.mp4
