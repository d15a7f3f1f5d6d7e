package catalog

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

// ErrAddress never repeats the address, which may hold a password.
var ErrAddress = errors.New("a database is named as mysql://user:password@host:port/name, with an optional ?tls=true, or by the path of a SQLite file")

// parseMySQL reads what follows "mysql://". The password may hold any character unescaped.
func parseMySQL(address string) (*mysql.Config, error) {
	at := strings.LastIndexByte(address, '@')
	server, err := url.Parse("mysql://" + address[at+1:])
	if err != nil || server.Hostname() == "" {
		return nil, ErrAddress
	}
	config := mysql.NewConfig()
	user, password, _ := strings.Cut(address[:max(at, 0)], ":")
	config.User, config.Passwd = unescape(user), cmp.Or(unescape(password), os.Getenv("MYSQL_PWD"))
	config.Net, config.Addr = "tcp", net.JoinHostPort(server.Hostname(), cmp.Or(server.Port(), "3306"))
	config.DBName = strings.Trim(server.Path, "/")
	options := server.Query()
	config.TLSConfig = cmp.Or(options.Get("tls"), "preferred")
	if options.Del("tls"); len(options) > 0 || config.DBName == "" || strings.ContainsAny(config.DBName, "/`") {
		return nil, ErrAddress
	}
	config.Timeout, config.InterpolateParams, config.Logger = 10*time.Second, true, &mysql.NopLogger{}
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

// sqlitePath refuses what looks like the address of a server, so that no file is named after a password.
func sqlitePath(address string) (string, error) {
	path := strings.TrimPrefix(strings.TrimPrefix(address, "sqlite://"), "sqlite:")
	rest := path[len(filepath.VolumeName(path)):]
	if path == "" || strings.Contains(rest, ":/") || strings.Contains(rest, "@tcp(") || strings.Contains(rest, ":") && strings.Contains(rest, "@") {
		return "", ErrAddress
	}
	return filepath.Abs(path)
}

func sqliteDSN(path string) string {
	file := url.URL{Path: filepath.ToSlash(path)}
	return "file:" + file.EscapedPath() + "?_txlock=immediate&_pragma=busy_timeout(2000)&_pragma=journal_mode(WAL)&_pragma=cache_size(-32000)"
}
