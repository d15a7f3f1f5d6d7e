#!/bin/sh
# Installs the optional players into a folder. It needs npm, and apt-get for the SoundFont unless
# that is installed or SOUNDFONT names one. It does not need root.
#
# Usage: install-players.sh FOLDER [ruffle] [midi]
set -eu

ruffle=@ruffle-rs/ruffle@0.6.0
synthesizer=spessasynth_core@4.3.22
vorbis=stb-vorbis@0.0.6

fail() {
	echo "install-players: $1" >&2
	exit 1
}

# unpack PACKAGE NAME puts an npm package's files in $work/NAME.
unpack() {
	command -v npm >/dev/null || fail "npm is needed to fetch $1; install Node.js"
	mkdir "$work/$2"
	(cd "$work/$2" && npm pack --silent "$1" >/dev/null && tar -xzf ./*.tgz --strip-components=1)
}

install_ruffle() {
	unpack "$ruffle" ruffle
	rm -rf "$folder/ruffle"
	mkdir "$folder/ruffle"
	cp "$work"/ruffle/*.js "$work"/ruffle/*.wasm "$work"/ruffle/LICENSE* "$folder/ruffle"
}

install_midi() {
	unpack "$synthesizer" synthesizer
	unpack "$vorbis" vorbis
	mkdir -p "$folder/synth"
	{
		echo "// $synthesizer, changed to import stb-vorbis by its path."
		sed 's|from "stb-vorbis"|from "./stb-vorbis.js"|' "$work/synthesizer/dist/index.js"
	} >"$folder/synth/spessasynth.js"
	cp "$work/vorbis/dist/index.js" "$folder/synth/stb-vorbis.js"
	cp "$work/synthesizer/LICENSE" "$folder/synth/LICENSE"

	if [ -n "${SOUNDFONT:-}" ]; then
		cp "$SOUNDFONT" "$folder/soundfont.sf2"
		return
	fi
	root=
	if [ ! -f /usr/share/sounds/sf2/TimGM6mb.sf2 ]; then
		command -v apt-get >/dev/null || fail "set SOUNDFONT to a General MIDI .sf2 file, such as TimGM6mb.sf2"
		root=$work/font
		(cd "$work" && apt-get download -qq timgm6mb-soundfont && dpkg-deb -x timgm6mb-soundfont_*.deb "$root") ||
			fail "could not fetch timgm6mb-soundfont; run apt-get update, or set SOUNDFONT to a .sf2 file"
	fi
	cp "$root/usr/share/sounds/sf2/TimGM6mb.sf2" "$folder/soundfont.sf2"
}

[ $# -gt 0 ] || fail "name the folder to install into"
folder=$1
shift
[ $# -gt 0 ] || set -- ruffle midi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$folder"
for player; do
	case $player in
	ruffle | midi) "install_$player" ;;
	*) fail "there is no player named $player; choose ruffle or midi" ;;
	esac
	echo "installed $player in $folder"
done
