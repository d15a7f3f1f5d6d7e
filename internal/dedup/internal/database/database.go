// Package database is the shared database of WARCs and their records. Apart from the definitions of
// the tables, the same SQL runs on MySQL, MariaDB, TiDB and SQLite. It therefore uses no named locks,
// triggers, foreign keys or upserts, and does not expect ids to rise in the order of commits.
package database

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-sql-driver/mysql"
)

// These say how long an unreachable server is retried.
const (
	connectTimeout   = 3 * time.Second // before it has ever answered, when its address may be wrong
	reconnectTimeout = 5 * time.Minute
)

// A DB is an open database. It is safe for concurrent use.
type DB struct {
	pool         *sql.DB
	name         string // without the password
	isMySQL      bool
	timeout      time.Duration // how long a lost connection is retried
	notify       func(string)
	lossReported atomic.Bool // the user has been told that the connection is lost
}

// Open connects, and makes the tables that are absent. It makes the database itself only if create is set.
func Open(ctx context.Context, address string, create bool, notify func(string)) (*DB, error) {
	d := &DB{timeout: connectTimeout, notify: notify}
	d.lossReported.Store(true) // There is no connection to lose yet.
	var err error
	scheme, rest, _ := strings.Cut(strings.TrimSpace(address), "://")
	if strings.EqualFold(scheme, "mysql") {
		err = d.openMySQL(ctx, rest, create)
	} else {
		err = d.openSQLite(address, create)
	}
	if err == nil {
		d.timeout = reconnectTimeout
		err = d.retry(ctx, func() error { return d.prepare(ctx) })
	}
	if err != nil {
		if d.pool != nil {
			_ = d.pool.Close() // Nothing was written.
		}
		return nil, err
	}
	return d, nil
}

func (d *DB) openMySQL(ctx context.Context, address string, create bool) error {
	config, err := parseMySQL(address)
	if err != nil {
		return err
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return ErrAddress
	}
	d.pool = sql.OpenDB(connector)
	d.isMySQL = true
	d.name = "mysql://" + config.User + "@" + config.Addr + "/" + config.DBName
	d.pool.SetConnMaxIdleTime(time.Minute)
	err = d.retry(ctx, func() error {
		err := d.pool.PingContext(ctx)
		if create && isMySQLError(err, unknownDatabase) {
			return createDatabase(ctx, config)
		}
		return err
	})
	if isMySQLError(err, unknownDatabase) {
		return d.absent()
	}
	return err
}

func (d *DB) absent() error {
	return fmt.Errorf("there is no database at %s: scan some WARCs first, or name yours", d.name)
}

func createDatabase(ctx context.Context, config *mysql.Config) error {
	server := config.Clone()
	server.DBName = ""
	connector, err := mysql.NewConnector(server)
	if err != nil {
		return err
	}
	db := sql.OpenDB(connector)
	defer db.Close()
	_, err = db.ExecContext(ctx, "CREATE DATABASE IF NOT EXISTS `"+config.DBName+"`")
	return err
}

func (d *DB) openSQLite(address string, create bool) (err error) {
	if d.name, err = sqlitePath(address); err != nil {
		return err
	}
	if _, err := os.Stat(d.name); err != nil && !create {
		return d.absent()
	}
	if _, err := os.Stat(filepath.Dir(d.name)); err != nil {
		return fmt.Errorf("there is no folder for the SQLite file %s; a server's address starts with mysql://", d.name)
	}
	d.pool, err = sql.Open("sqlite", sqliteDSN(d.name))
	return err
}

// Close closes the connections.
func (d *DB) Close() error { return d.pool.Close() }

// String names the database without its password.
func (d *DB) String() string { return d.name }
