package catalog

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"
)

// The widths of columns, in characters.
const (
	MaxURI  = 2083
	MaxName = 1024
	MaxDate = 256
)

// version is that of the further tables. The first two never change, since other tools write to them.
const version = 1

// The rows of dedup_counters. Changing one also locks it until the transaction ends.
const (
	filesCounter = "files" // rises with each registration, so they take turns
	refsCounter  = "refs"  // rises with each change that makes an earlier reading of the records stale
)

var tables = []string{
	`warc_records (
		id {id},
		name varchar(1024) NOT NULL,
		size bigint NOT NULL,
		location varchar(2083),
		digest varchar(1024))`,
	`uri_records (
		id {id},
		warc_id int NOT NULL,
		warc_offset bigint NOT NULL,
		warc_len bigint NOT NULL,
		uri varchar(2083) NOT NULL,
		datetime varchar(256) NOT NULL,
		digest varchar(1024) NOT NULL,
		ref_id int,
		ref_uri varchar(2083),
		ref_date varchar(256))`,
	`warc_paths (
		id {id},
		warc_id int NOT NULL,
		path blob NOT NULL,
		stamp bigint NOT NULL)`,
	`dedup_counters (
		name varchar(32) NOT NULL PRIMARY KEY,
		counter bigint NOT NULL)`,
}

var indexes = []string{
	"uri_records_place ON uri_records (warc_id, warc_offset)",
	"warc_records_size ON warc_records (size)",
	"warc_paths_warc ON warc_paths (warc_id)",
}

// prepare changes nothing in a database that is complete, so that only its first user needs the
// right to create tables. Several may run it at once.
func (c *Catalog) prepare(ctx context.Context) error {
	var found int
	err := c.db.QueryRowContext(ctx, "SELECT counter FROM dedup_counters WHERE name = 'version'").Scan(&found)
	switch {
	case found > version:
		return fmt.Errorf("its tables are of version %d, and this program knows version %d: use a newer Revenant", found, version)
	case err == nil, isLost(err), isBusy(err):
		return err
	}
	for _, statement := range c.definitions() {
		if _, err := c.db.ExecContext(ctx, statement); err != nil && !isMySQLError(err, duplicateIndex, duplicateKey) {
			return err
		}
	}
	return nil
}

func (c *Catalog) definitions() (statements []string) {
	id, options, index, insert := "integer PRIMARY KEY AUTOINCREMENT", "", "CREATE INDEX IF NOT EXISTS ", "INSERT OR IGNORE"
	if c.isMySQL {
		id, index, insert = "int NOT NULL AUTO_INCREMENT PRIMARY KEY", "CREATE INDEX ", "INSERT"
		options = " ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin"
	}
	for _, table := range tables {
		statements = append(statements, "CREATE TABLE IF NOT EXISTS "+strings.Replace(table, "{id}", id, 1)+options)
	}
	for _, definition := range indexes {
		statements = append(statements, index+definition)
	}
	return append(statements, fmt.Sprintf("%s INTO dedup_counters (name, counter) VALUES ('%s', 0), ('%s', 0), ('version', %d)",
		insert, filesCounter, refsCounter, version))
}

// Text returns a value as a column holds it, and whether it fits. A byte that is not UTF-8 gets a
// URL's escape, which names the same resource.
func Text(value string, width int) (string, bool) {
	if !utf8.ValidString(value) {
		var escaped []byte
		for value != "" {
			r, size := utf8.DecodeRuneInString(value)
			if r == utf8.RuneError && size == 1 {
				escaped = fmt.Appendf(escaped, "%%%02X", value[0])
			} else {
				escaped = append(escaped, value[:size]...)
			}
			value = value[size:]
		}
		value = string(escaped)
	}
	return value, len(value) <= width || utf8.RuneCountInString(value) <= width
}
