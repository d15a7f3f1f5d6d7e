package corpus

import "time"

// Article is a crawl of pages with 40 to 200 words each, ten to a site, over fifteen years. A third of the
// sites are Japanese.
func Article(n int) Record { return textPage(n, 40, 200) }

// ShortPage is like Article, with 8 to 16 words on a page.
func ShortPage(n int) Record { return textPage(n, 8, 16) }

func textPage(n, fewestWords, mostWords int) Record {
	const sitePages = 10
	site, file := crawlPosition(n, sitePages)
	at := crawlStart.AddDate(-int(mix(uint64(site))%15), 0, 0).Add(time.Duration(n) * time.Second)
	return newRecord(SiteURL(site)+fileName(file), at, "text/html; charset=utf-8", func() []byte {
		language := English()
		if site%3 == 2 {
			language = Japanese()
		}
		r := random(n)
		html := language.appendWords([]byte("<html><title>"), r, 4)
		html = append(html, "</title><body><p>"...)
		return language.appendWords(html, r, fewestWords+r.IntN(1+mostWords-fewestWords))
	})
}
