if (self.__revenant) {
  // A blank frame keeps its window, and so its shim, for the first page that it loads.
  Object.assign(self.__revenant.settings, settings);
} else {
  Object.defineProperty(self, "__revenant", { value: { at, importer, settings } });
  patchClock();
  if (self.document) {
    patchStorage();
    patchServiceWorkers();
  }
  if (settings.way !== "proxy") {
    patchNetwork();
    patchWorkers();
  }
  if (settings.way !== "proxy" && self.document) {
    patchAttributes();
    patchMarkup();
    patchWriting();
    patchStyles();
    patchNavigation();
    patchBlankWindows();
    if (settings.way === "path") patchFrameTargets();
  }
}
