if (self.document && !settings.enters) {
  if (self === top && !inherited) receiveReports(showBanner());
  watchForMissing();
  watchForPlugins();
  announceFlash();
}
