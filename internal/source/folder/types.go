package folder

import (
	"path"
	"strings"
)

const htmlType = "text/html"

// types maps a file's ending to its media type. It is fixed here, because the system's table differs from one
// machine to the next.
var types = func() map[string]string {
	table := map[string]string{}
	for mime, endings := range map[string]string{
		htmlType: "html htm shtml shtm", "application/xhtml+xml": "xhtml", "text/css": "css",
		"text/javascript": "js mjs", "application/json": "json", "application/xml": "xml xsl xslt",
		"application/rss+xml": "rss", "application/atom+xml": "atom", "application/rdf+xml": "rdf",
		"text/plain": "txt text md", "text/csv": "csv", "text/calendar": "ics", "text/vtt": "vtt", "text/vbscript": "vbs",
		"image/gif": "gif", "image/jpeg": "jpg jpeg jpe", "image/png": "png", "image/bmp": "bmp", "image/webp": "webp",
		"image/avif": "avif", "image/svg+xml": "svg", "image/x-icon": "ico cur", "image/tiff": "tif tiff", "image/x-xbitmap": "xbm",
		"audio/midi": "mid midi rmi kar", "audio/mpeg": "mp3", "audio/wav": "wav", "audio/basic": "au", "audio/aiff": "aif aiff",
		"audio/ogg": "ogg oga", "audio/mp4": "m4a", "audio/flac": "flac", "audio/x-ms-wma": "wma",
		"audio/x-pn-realaudio": "ra ram rm",
		"video/mp4":            "mp4 m4v", "video/mpeg": "mpg mpeg", "video/quicktime": "mov", "video/x-msvideo": "avi",
		"video/webm": "webm", "video/x-flv": "flv", "video/x-ms-wmv": "wmv", "video/ogg": "ogv",
		"font/woff": "woff", "font/woff2": "woff2", "font/ttf": "ttf", "font/otf": "otf", "application/vnd.ms-fontobject": "eot",
		"application/pdf": "pdf", "application/postscript": "ps eps", "application/rtf": "rtf", "application/msword": "doc",
		"application/vnd.ms-excel": "xls", "application/vnd.ms-powerpoint": "ppt", "application/epub+zip": "epub",
		"application/vnd.openxmlformats-officedocument.wordprocessingml.document":   "docx",
		"application/vnd.openxmlformats-officedocument.spreadsheetml.sheet":         "xlsx",
		"application/vnd.openxmlformats-officedocument.presentationml.presentation": "pptx",
		"application/x-shockwave-flash":                                             "swf",

		"application/x-director": "dcr", "application/java-vm": "class",
		"application/java-archive": "jar", "application/wasm": "wasm", "model/vrml": "wrl",
		"application/zip": "zip", "application/x-tar": "tar", "application/x-lzh-compressed": "lzh",
	} {
		for ending := range strings.FieldsSeq(endings) {
			table["."+ending] = mime
		}
	}
	return table
}()

// scriptEndings name programs on the server, whose output was usually a page.
var scriptEndings = setOf(".php .php3 .php4 .phtml .asp .aspx .jsp .cgi .pl .cfm .do")

// typeByName returns the type that a file's name suggests, or "" if only its content can tell.
func typeByName(name string) string {
	file, query := splitQuery(name)
	if mime := types[strings.ToLower(path.Ext(file))]; mime != "" {
		return mime
	}
	if ending := path.Ext(query); ending == ".html" || ending == ".css" {
		return types[ending]
	}
	return ""
}

// isScriptPage reports whether a name is that of a server's script, and so probably of a page that the script
// wrote.
func isScriptPage(name string) bool {
	file, _ := splitQuery(name)
	ending := strings.ToLower(path.Ext(file))
	// Without a query, these two are as likely to be someone's programs.
	if ending == ".pl" || ending == ".do" {
		return file != name
	}
	return scriptEndings[ending]
}

func isPageName(name string) bool { return typeByName(name) == htmlType || isScriptPage(name) }
