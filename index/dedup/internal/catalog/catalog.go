// Package catalog is the shared database of WARCs and their records. Apart from the definitions of
// the tables, one SQL runs on MySQL, MariaDB, TiDB and SQLite: it has no locks by name, triggers,
// foreign keys or upserts, and does not expect ids to rise in the order of commits.
package catalog

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/go-sql-driver/mysql"
	"modernc.org/sqlite"

	"revenant/internal/interrupt"
)

// How long a server is waited for: at first, when its address may be wrong, and once it has answered.
const (
	firstPatience = 3 * time.Second
	patience      = 5 * time.Minute
)

// ErrUnreachable is wrapped by the error for a connection that retries did not restore.
var ErrUnreachable = errors.New("cannot be reached")

// A Catalog is an open database. It is safe for concurrent use.
type Catalog struct {
	db       *sql.DB
	name     string // without the password
	isMySQL  bool
	patience time.Duration
	note     func(string)
	away     atomic.Bool // the loss of the connection has been told
}

// Open connects, and makes the tables that are absent. It makes the database itself only if create is set.
func Open(ctx context.Context, address string, create bool, note func(string)) (*Catalog, error) {
	c := &Catalog{patience: firstPatience, note: note}
	c.away.Store(true)
	var err error
	if scheme, rest, _ := strings.Cut(strings.TrimSpace(address), "://"); strings.EqualFold(scheme, "mysql") {
		err = c.openMySQL(ctx, rest, create)
	} else {
		err = c.openSQLite(address, create)
	}
	if err == nil {
		c.patience = patience
		err = c.retry(ctx, func() error { return c.prepare(ctx) })
	}
	if err != nil {
		if c.db != nil {
			_ = c.db.Close() // Nothing was written.
		}
		return nil, err
	}
	return c, nil
}

func (c *Catalog) openMySQL(ctx context.Context, address string, create bool) error {
	config, err := parseMySQL(address)
	if err != nil {
		return err
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return ErrAddress
	}
	c.db, c.isMySQL = sql.OpenDB(connector), true
	c.name = "mysql://" + config.User + "@" + config.Addr + "/" + config.DBName
	c.db.SetConnMaxIdleTime(time.Minute)
	err = c.retry(ctx, func() error {
		err := c.db.PingContext(ctx)
		if create && isMySQLError(err, unknownDatabase) {
			return createDatabase(ctx, config)
		}
		return err
	})
	if isMySQLError(err, unknownDatabase) {
		return c.absent()
	}
	return err
}

func (c *Catalog) absent() error {
	return fmt.Errorf("there is no database at %s: scan some WARCs first, or name yours", c.name)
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

func (c *Catalog) openSQLite(address string, create bool) (err error) {
	if c.name, err = sqlitePath(address); err != nil {
		return err
	}
	if _, err := os.Stat(c.name); err != nil && !create {
		return c.absent()
	}
	if _, err := os.Stat(filepath.Dir(c.name)); err != nil {
		return fmt.Errorf("there is no folder for the SQLite file %s; a server's address starts with mysql://", c.name)
	}
	c.db, err = sql.Open("sqlite", sqliteDSN(c.name))
	return err
}

// Close closes the connections.
func (c *Catalog) Close() error { return c.db.Close() }

// String names the database without its password.
func (c *Catalog) String() string { return c.name }

// retry repeats work, which must be safe to repeat, while the database is busy or away.
func (c *Catalog) retry(ctx context.Context, work func() error) error {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.MaxInterval = 50*time.Millisecond, 3*time.Second
	var lostAt time.Time
	for {
		err := work()
		switch {
		case err == nil:
			c.away.Store(false)
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case isBusy(err):
			lostAt = time.Time{}
		case isMySQLError(err, unstorableText):
			return fmt.Errorf("database %s: %w: its tables were made with too small a character set, so run %q for warc_records and uri_records",
				c.name, err, "ALTER TABLE … CONVERT TO CHARACTER SET utf8mb4 COLLATE utf8mb4_bin")
		case !isLost(err):
			return fmt.Errorf("database %s: %w", c.name, err)
		case lostAt.IsZero():
			if lostAt = time.Now(); !c.away.Swap(true) {
				c.note(fmt.Sprintf("The connection to %s was lost (%v); trying again.", c.name, err))
			}
		case time.Since(lostAt) > c.patience:
			return fmt.Errorf("database %s %w: %w", c.name, ErrUnreachable, err)
		}
		if err := interrupt.Sleep(ctx, pauses.NextBackOff()); err != nil {
			return err
		}
	}
}

// The servers' error numbers. Those from 8000 on are TiDB's.
const (
	unknownDatabase = 1049
	duplicateIndex  = 1061
	duplicateKey    = 1062
	unstorableText  = 1366
)

var (
	contention  = []uint16{1205, 1213, 8002, 8022, 8028, 9007}
	unavailable = []uint16{1040, 1053, 1152, 1158, 1159, 1160, 1161, 1180, 1317, 1927, 4031, 8027, 9001, 9002, 9003, 9005}
)

func isMySQLError(err error, numbers ...uint16) bool {
	failure, ok := errors.AsType[*mysql.MySQLError](err)
	return ok && slices.Contains(numbers, failure.Number)
}

func isBusy(err error) bool {
	const busy, locked = 5, 6
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code()&0xff == busy || failure.Code()&0xff == locked
	}
	return isMySQLError(err, contention...)
}

func isLost(err error) bool {
	_, network := errors.AsType[*net.OpError](err)
	return network || errors.Is(err, driver.ErrBadConn) || errors.Is(err, mysql.ErrInvalidConn) || errors.Is(err, io.EOF) ||
		errors.Is(err, sql.ErrConnDone) || isMySQLError(err, unavailable...)
}

// transact runs work in a transaction. It may run it again even after a commit, whose answer can be lost.
func (c *Catalog) transact(ctx context.Context, work func(*sql.Tx) error) error {
	var options sql.TxOptions
	if c.isMySQL {
		options.Isolation = sql.LevelReadCommitted // Reads must see what was committed while a lock was awaited.
	}
	return c.retry(ctx, func() error {
		tx, err := c.db.BeginTx(ctx, &options)
		if err != nil {
			return err
		}
		if err := work(tx); err != nil {
			_ = tx.Rollback() // A transaction whose connection is gone has ended already.
			return err
		}
		return tx.Commit()
	})
}

type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// collect runs a query. columns says where in a value the columns go.
func collect[T any](ctx context.Context, q querier, columns func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []T
	var value T
	for into := columns(&value); rows.Next(); all = append(all, value) {
		if err := rows.Scan(into...); err != nil {
			return nil, err
		}
	}
	return all, rows.Err()
}

// read is collect with retries.
func read[T any](ctx context.Context, c *Catalog, columns func(*T) []any, query string, args ...any) (all []T, err error) {
	err = c.retry(ctx, func() error {
		all, err = collect(ctx, c.db, columns, query, args...)
		return err
	})
	return all, err
}

func single[T any](value *T) []any { return []any{value} }
