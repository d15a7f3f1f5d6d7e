package screen

import (
	"bytes"
	"regexp"

	"revenant/internal/ascii"
	"revenant/internal/privacy"
)

// languages is a set of the ways in which a server's code is embedded in a page.
type languages uint8

const (
	// inPage is code that cannot be mistaken even in an HTML file, whose own scripts may use <% %>.
	inPage languages = 1 << iota
	php
	asp // JSP and ERB mark their code in the same way.
	coldFusion
)

var languageEndings = map[string]languages{
	"php": php, "phtml": php, "phtm": php, "phps": php, "ctp": php,
	"asp": asp, "aspx": asp, "asa": asp, "asax": asp, "ascx": asp, "ashx": asp, "asmx": asp, "master": asp,
	"jsp": asp, "jspx": asp, "jspf": asp, "erb": asp, "rhtml": asp,
	"cfm": coldFusion, "cfml": coldFusion, "cfc": coldFusion,
	"inc": php | asp, "tpl": inPage,
}

var (
	serverMarkup = regexp.MustCompile(`(?i)runat\s*=\s*["']?server|<jsp:`)
	// shortCode is what follows <? when that starts PHP and not a processing instruction.
	shortCode = regexp.MustCompile(`^(?i:=\s*[$a-z_]|\s*(?:\$[a-z_]|` +
		`(?:echo|print|include|require|if|foreach|session_start)(?:_once)?[\s("'$]))`)
	pageDirective = regexp.MustCompile(`^(?i)\s*(?:page|language|taglib|include|control|master|import|codepage)\b`)
	statement     = regexp.MustCompile(`(?m)^\s*(?:use (?:strict|warnings|CGI)|(?:my|our|local) [$@%(]|package [\w:]+;|` +
		`sub \w+\s*\{|` +
		`\$\w+\s*=.*;|import \w+\s*$|from [\w.]+ import |def \w+|require ['"])`)
)

// isSource reports whether a text is, or has in it, a program for the server.
func isSource(file fileName, text []byte) bool {
	switch {
	case hasPrefix(text, "#!/", "#! /", "#!perl", "#!python", "<?=", "<%@") || ascii.HasPrefixFold(text, "<?php"):
		return true
	case ascii.HasPrefixFold(text, "#!c:"):
		return true
	case file.embedded.search(text) != privacy.None:
		return true
	case file.program && len(text) > 0 && !startsAsOutput(text):
		return true
	case file.copied && statement.Match(text):
		return true
	case file.embedded == coldFusion && hasPrefix(text, "component", "/*"):
		return true
	case file.isPage() || file.isBrowserCode():
		return false
	}
	startsAsPHP := hasPrefix(text, "<?") && opensPHP(text[2:], inPage)
	return startsAsPHP || isUnknownTemplate(file, text)
}

// startsAsOutput reports whether a text starts as the page that a program wrote would, and not as its source.
func startsAsOutput(text []byte) bool {
	return startsAsMarkup(text) || ascii.HasPrefixFold(text, "content-type:")
}

// proseEndings are those of files that may quote code for their readers.
var proseEndings = setOf(".txt .text .md .markdown .rst .xml .rss .atom .rdf .json .csv .pdf .rtf .ps .diff .patch")

// isUnknownTemplate finds code in a file whose ending means nothing, such as header.old.
func isUnknownTemplate(file fileName, text []byte) bool {
	mayBeReadme := file.ending == "" && !startsAsMarkup(text)
	if proseEndings[file.ending] || mayBeReadme {
		return false
	}
	return inPage.search(text) != privacy.None
}

// search looks for code in any of the languages.
func (l languages) search(text []byte) privacy.Reason {
	if l == 0 {
		return privacy.None
	}
	found := hasTag(text, "<?", func(rest []byte) bool { return opensPHP(rest, l) }) ||
		hasDirective(text) ||
		l&asp != 0 && (bytes.Contains(text, []byte("<%")) || serverMarkup.Match(text)) ||
		l&coldFusion != 0 && bytes.Contains(bytes.ToLower(text), []byte("<cf"))
	if found {
		return privacy.ServerSource
	}
	return privacy.None
}

// hasTag reports whether an opening is followed by something that passes the test. It searches for
// the opening's last character, which is far rarer in a page than its bracket.
func hasTag(text []byte, opening string, test func(rest []byte) bool) bool {
	const enough = 64
	last := len(opening) - 1
	for at := last; at < len(text); at++ {
		next := bytes.IndexByte(text[at:], opening[last])
		if next < 0 {
			return false
		}
		at += next
		if hasPrefix(text[at-last:], opening) && test(text[at+1:min(len(text), at+enough)]) {
			return true
		}
	}
	return false
}

// opensPHP reports whether what follows <? is PHP. In a file that is named as PHP, nearly anything is.
func opensPHP(rest []byte, l languages) bool {
	switch {
	case ascii.HasPrefixFold(rest, "php"):
		return true
	case len(rest) < len("import") && len(bytes.TrimSpace(rest)) == len(rest):
		return false // The stretch ends too soon to tell.
	case ascii.HasPrefixFold(rest, "xml") || ascii.HasPrefixFold(rest, "import"):
		return false
	}
	isShortTag := l&php != 0 && rest[0] != '?'
	return isShortTag || shortCode.Match(rest)
}

// hasDirective reports whether a text has the line with which a page of ASP or JSP declares itself.
func hasDirective(text []byte) bool {
	return hasTag(text, "<%@", pageDirective.Match)
}

var (
	programFolders = setOf("cgi-bin cgi-local cgibin fcgi-bin scgi-bin")
	// assetEndings are those of files that many hosts did serve from a folder of programs.
	assetEndings = setOf(".gif .jpg .jpeg .png .bmp .ico .webp .swf .mid .midi .wav .mp3 .woff .woff2 .ttf .eot")
)

// programDataReason makes private every file in a folder such as cgi-bin, except pages and the pictures,
// styles and scripts that they use.
func programDataReason(file fileName, text []byte) privacy.Reason {
	isPart := file.isPage() || file.isBrowserCode() || assetEndings[file.ending]
	if isPart || file.queried || !file.liesIn(programFolders) {
		return privacy.None
	}
	mayBeOutput := file.program || file.embedded != 0 || file.ending == ""
	if mayBeOutput && startsAsOutput(text) {
		return privacy.None
	}
	return privacy.ProgramData
}
