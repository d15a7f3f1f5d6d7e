package folder

import (
	"cmp"
	"path"
	"strings"

	"revenant/internal/privacy"
	"revenant/internal/source/screen"
)

var (
	// usualRulesNames are looked for in the folders that the walk does not list.
	usualRulesNames = []string{
		screen.RulesName, strings.ToUpper(screen.RulesName), "web.config", "Web.config", "Web.Config", "nginx.conf", "httpd.conf", "vhost.conf",
	}
	// settingsFolders are where a project or a backup keeps its server's configuration, apart from the site. In
	// those that end in a slash, every file is a part of it.
	settingsFolders = strings.Fields(`conf config nginx etc/nginx etc/nginx/conf.d/ etc/nginx/sites-available/ etc/nginx/sites-enabled/
		etc/apache2 etc/apache2/sites-available/ etc/apache2/sites-enabled/ etc/httpd/conf etc/httpd/conf.d/`)
)

// withServerSettings adds the configurations that lie in the settings folders of dir, if that is the top of the
// site or lies a little above it. The root of a disk is left out, since its settings are those of this machine.
func (w *walker) withServerSettings(dir string, r route) route {
	site := w.site
	isNear := isWithin(site.top, dir) && strings.Count(under(dir, site.top), "/") < rootDepth
	if w.mirror || !isNear || dir == "." && site.tree.volume != "" {
		return r
	}
	names, known := w.settings[dir]
	if !known {
		names = site.tree.serverSettingsIn(dir)
		w.settings[dir] = names
	}
	for _, name := range names {
		r.place = r.place.With(w.readRules(name))
	}
	return r
}

func (t *tree) serverSettingsIn(dir string) (names []string) {
	for _, folder := range settingsFolders {
		whole := path.Join(dir, folder)
		if !t.isDir(whole) {
			continue
		}
		for entry := range t.entries(whole) {
			own := entry.Name()
			isSettings := strings.HasSuffix(folder, "/") || strings.HasSuffix(own, ".conf") && screen.IsRulesName(own)
			if isSettings && entry.Type().IsRegular() {
				names = append(names, path.Join(whole, own))
			}
		}
	}
	return names
}

// privateByPlace returns the reason for which a server would have refused an archive that lies in a site or a
// backup. Its captures are then as private as the file is.
func (s *surveyor) privateByPlace(name string, sc scope) privacy.Reason {
	site := sc.site
	if site == nil && sc.backup != nil {
		site = &Site{tree: s.tree, dir: sc.backup.dir, top: sc.backup.dir}
	}
	if site == nil {
		return privacy.None
	}
	w := &walker{site: site, rules: map[string]*screen.Rules{}, settings: map[string][]string{}}
	file := w.routeToTarget(name)
	return cmp.Or(s.privateFolder(path.Dir(name)), file.place.File(file.name))
}
