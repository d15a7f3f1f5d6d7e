package database

import (
	"cmp"
	"errors"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
)

// ErrAddress means that a database's address is malformed. It does not repeat the address, which may hold a password.
var ErrAddress = errors.New("a database is named as mysql://user:password@host:port/name, " +
	"with an optional ?tls=true, or by the path of a SQLite file")

// parseMySQL reads what follows "mysql://". The password may hold any character unescaped.
func parseMySQL(address string) (*mysql.Config, error) {
	at := strings.LastIndexByte(address, '@')
	server, err := url.Parse("mysql://" + address[at+1:])
	if err != nil || server.Hostname() == "" {
		return nil, ErrAddress
	}
	config := mysql.NewConfig()
	user, password, _ := strings.Cut(address[:max(at, 0)], ":")
	config.User = unescape(user)
	config.Passwd = cmp.Or(unescape(password), os.Getenv("MYSQL_PWD"))
	config.Net = "tcp"
	config.Addr = net.JoinHostPort(server.Hostname(), cmp.Or(server.Port(), "3306"))
	config.DBName = strings.Trim(server.Path, "/")
	options := server.Query()
	config.TLSConfig = cmp.Or(options.Get("tls"), "preferred")
	options.Del("tls")
	if len(options) > 0 || config.DBName == "" || strings.ContainsAny(config.DBName, "/`") {
		return nil, ErrAddress
	}
	config.Timeout = 10 * time.Second
	config.InterpolateParams = true
	config.Logger = &mysql.NopLogger{}
	config.Params = map[string]string{
		"sql_mode":     "'STRICT_ALL_TABLES'", // A value that does not fit is an error, and is never cut.
		"wait_timeout": "120",                 // The locks of a client that has vanished are freed.
	}
	return config, nil
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// sqlitePath returns the absolute path of a SQLite file. It refuses what looks like the mistyped
// address of a server, so that no file is made with a password in its name.
func sqlitePath(address string) (string, error) {
	path := strings.TrimPrefix(strings.TrimPrefix(address, "sqlite://"), "sqlite:")
	rest := path[len(filepath.VolumeName(path)):]
	namesServer := strings.Contains(rest, ":/") || strings.Contains(rest, "@tcp(")
	hasPassword := strings.Contains(rest, ":") && strings.Contains(rest, "@")
	if path == "" || namesServer || hasPassword {
		return "", ErrAddress
	}
	return filepath.Abs(path)
}

func sqliteDSN(path string) string {
	file := url.URL{Path: filepath.ToSlash(path)}
	return "file:" + file.EscapedPath() +
		"?_txlock=immediate&_pragma=busy_timeout(2000)&_pragma=journal_mode(WAL)&_pragma=cache_size(-32000)"
}
