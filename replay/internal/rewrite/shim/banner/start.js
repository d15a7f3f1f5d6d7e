if (self.document && !settings.enters) {
  if (self === top && !inherited) receiveReports(showBanner());
  else receiveRoom();
  reportWhereabouts();
  watchForMissing();
  watchForPlugins();
  announceFlash();
}
