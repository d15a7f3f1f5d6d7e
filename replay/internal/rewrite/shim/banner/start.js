if (self.document) {
  if (self === top && !inherited) receiveReports(showBanner());
  watchForMissing();
  watchForPlugins();
  announceFlash();
}
