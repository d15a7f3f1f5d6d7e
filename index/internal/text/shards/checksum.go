package shards

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"

	"revenant/index/internal/text/segments"
	"revenant/internal/damage"
)

// checksumName is the file that holds the size and CRC-32C of a closed shard's root file. If it is
// empty or missing, as after a kill, only the root file's structure can be checked.
const checksumName = "root.sum"

func checksumOf(root []byte) []byte {
	return fmt.Appendf(nil, "%d %08x\n", len(root), crc32.Checksum(root, crc32.MakeTable(crc32.Castagnoli)))
}

// compareChecksum checks the bytes of a shard's root file.
func compareChecksum(shardPath string, root []byte) error {
	path := filepath.Join(shardPath, checksumName)
	stored, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return segments.Explain(path, err)
	}
	if len(stored) > 0 && !bytes.Equal(stored, checksumOf(root)) {
		return damage.At(rootPath(shardPath), "its checksum differs from the one in "+checksumName)
	}
	return nil
}

// clearChecksum empties the checksum file. Call it before the root file is changed, or a crash would leave
// a stale checksum that looks like damage.
func clearChecksum(shardPath string) error {
	path := filepath.Join(shardPath, checksumName)
	return segments.Explain(path, writeSynced(path, nil))
}

// writeChecksum records the checksum of a closed shard's root file. It renames the file into place,
// because a half-written checksum would look like damage.
func writeChecksum(shardPath string) error {
	root, err := readRoot(shardPath)
	if err != nil {
		return err
	}
	path := filepath.Join(shardPath, checksumName)
	temporary := path + partialSuffix
	err = writeSynced(temporary, checksumOf(root))
	if err == nil {
		err = os.Rename(temporary, path)
	}
	return segments.Explain(path, err)
}

func writeSynced(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err == nil {
		err = file.Sync()
	}
	return cmp.Or(err, file.Close())
}
