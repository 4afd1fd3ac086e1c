// Makes the form match the server's new one without replacing what stays, so that focus, selection and scrolling hold.

// `keepsText(input)` says whether what the person has in an input is newer than the server's text.
export function morph(old, fresh, keepsText) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.hasAttribute("data-keep") || old.hasAttribute("data-own")) return;
  if (old.matches("input, textarea")) return morphInput(old, fresh, keepsText);
  copyAttributes(old, fresh);
  morphChildren(old, fresh, keepsText);
}

function morphInput(old, fresh, keepsText) {
  // Asked first: copying the value attribute changes the text of an input that nobody has typed in.
  const wanted = keepsText(old) && !fresh.readOnly ? old.value : fresh.value;
  const selected = old === document.activeElement && old.selectionEnd - old.selectionStart === old.value.length;
  const changes = old.value !== wanted;
  copyAttributes(old, fresh);
  if (old.value !== wanted) old.value = wanted;
  if (changes && selected) old.select();
}

function copyAttributes(old, fresh) {
  for (const name of old.getAttributeNames()) if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) {
    if (name !== "open" && old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
}

const idOf = (node) => node.getAttribute?.("id") || "";
const alike = (one, other) => one.nodeName === other.nodeName && idOf(one) === idOf(other) && one.name === other.name;

// Nodes never change their order, so none has to be moved, which would take its focus away.
function morphChildren(old, fresh, keepsText) {
  const coming = new Set([...fresh.children].map(idOf));
  for (const child of [...old.children]) if (idOf(child) && !coming.has(idOf(child))) child.remove();
  let cursor = old.firstChild;
  for (const child of [...fresh.childNodes]) {
    let match = cursor;
    while (match && idOf(child) && !alike(match, child)) match = match.nextSibling;
    if (!match || !alike(match, child)) {
      old.insertBefore(child, cursor);
      continue;
    }
    while (cursor !== match) cursor = removed(cursor);
    morph(match, child, keepsText);
    cursor = match.nextSibling;
  }
  while (cursor) cursor = removed(cursor);
}

function removed(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}
