// The browser's storage may be full or turned off, and a form must work all the same.

export function withStorage(name, use) {
  try {
    return use(window[name]);
  } catch {
    return null;
  }
}
