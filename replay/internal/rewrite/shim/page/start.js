function patchWindow() {
  patchAttributes();
  patchMarkup();
  patchWriting();
  patchStyles();
  patchDocumentOriginals();
  patchWritten();
  patchSerialized();
  patchMessages();
  patchNavigation();
  patchBlankWindows();
  if (settings.way === "path" && isSandboxed) patchFrameTargets();
}

if (settings.enters) {
  // The page has no origin and no key here, so it is loaded again where it has one of them.
  stop();
  location.replace(reserved + "enter" + afterOrigin(location).slice(basePath.length));
}
if (self.__revenant) {
  // A blank frame keeps its window, and so its shim, for the first page that it loads.
  Object.assign(self.__revenant.settings, settings);
} else {
  Object.defineProperty(self, "__revenant", { value: { at, see, variable, code, importer, restore, settings, nativeBaseURI } });
  patchClock();
  if (settings.way !== "proxy") {
    patchNetwork();
    patchCode();
    patchWorkers();
    patchOriginals();
  }
  if (settings.way === "path") patchDatabases();
  if (self.document) {
    if (settings.way === "path" || isSandboxed) patchStorage();
    patchCookies();
    patchServiceWorkers();
    if (settings.way !== "proxy") patchWindow();
  }
}
