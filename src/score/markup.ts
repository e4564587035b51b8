/** Text that stays text inside HTML or SVG, whether as content or as a quoted attribute. */
export function escaped(text: string): string {
  return text.replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`).replace(/(?![\t\n])\p{Cc}/gu, "\ufffd");
}
