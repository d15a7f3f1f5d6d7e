// Makes Date start at the capture's time, and run on from there.
function patchClock() {
  const realNow = Date.now;
  const now = () => realNow() + settings.clockShift;
  patchMethod(Date, "now", now);
  self.Date = Date.prototype.constructor = new Proxy(Date, {
    apply: (RealDate) => new RealDate(now()).toString(),
    construct: (RealDate, args, subclass) => Reflect.construct(RealDate, args.length ? args : [now()], subclass),
  });
}
