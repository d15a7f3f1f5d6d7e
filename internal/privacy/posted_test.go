package privacy

import (
	"testing"

	"revenant/index/urlkey"
)

func TestShowsCredential(t *testing.T) {
	const form, json, xml = "application/x-www-form-urlencoded", "application/json", "text/xml"
	for _, c := range []struct {
		query, contentType, body string
		want                     bool
	}{
		{"", form, "user=kim&Password=hush", true},
		{"", form, "user%5Bpass%5D=hush", true},
		{"", form, "user_pass=hush", true},
		{"", form, "access_token=hush", true},
		{"", form, `data={"password": "hush"}`, true},
		{"", json, `{"session":{"refreshToken":"hush"}}`, true},
		{"", xml, "<password>hush</password>", true},
		{"", xml, " <Password>hush</Password>", true},
		{"", xml, "  <password>hush</password>", true},
		{"?access_token=public", form, "refresh_token=hush", true},
		{"?access_token=public", json, `{"query":"kites"}`, false},
		{"", form, "q=password&password=", false},
		{"", form, "compass=north&passenger=kim&csrf_token=1&pageToken=2", false},
		{"", form, "card=7&pin=1234", true},
		{"", form, "pass1=hush", true},
		{"", json, `{"jwt":"hush"}`, true},
		{"", form, "secret=hush", true},
		{"?pin=7", form, "pin_id=7&spin=1&secretary=kim&api_key=site", false},
		{"", xml, "<query>kites</query>", false},
	} {
		url := "http://example.org/api" + c.query
		if key := urlkey.RequestKey(url, "POST", c.contentType, []byte(c.body)); ShowsCredential(key, url) != c.want {
			t.Errorf("%s: want %t", key, c.want)
		}
	}
}

func TestNamesSecret(t *testing.T) {
	for name, want := range map[string]bool{
		"Password": true, "user[pw]": true, "pin": true, "client_secret": true, "refreshToken": true, "api_key": true,
		"compass": false, "spin": false, "pageToken": false,
	} {
		if NamesSecret(name) != want {
			t.Errorf("%s: want %t", name, want)
		}
	}
}
