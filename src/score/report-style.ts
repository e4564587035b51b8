export const STYLE = `
:root { color-scheme: light; }
* { box-sizing: border-box; }
body { margin: 0 auto; max-width: 1120px; padding: 40px 24px; background: #f7f8fa; color: #1f2933;
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 28px; }
h2 { margin: 36px 0 12px; font-size: 19px; }
p { margin: 4px 0; }
.note, footer, article li { color: #52606d; font-size: 13px; }
footer { margin-top: 36px; }
.grid { display: grid; gap: 16px; align-items: start; grid-template-columns: repeat(auto-fill, minmax(min(440px, 100%), 1fr)); }
.card { margin: 0; padding: 12px; background: #fff; border: 1px solid #e4e7eb; border-radius: 8px; overflow-x: auto; }
.card + .grid, .note + .grid { margin-top: 16px; }
.warnings { margin: 20px 0 0; padding: 10px 16px 10px 32px; background: #fff8e6; border: 1px solid #f0d58c; border-radius: 8px; }
svg { display: block; width: 100%; height: auto; }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: 14px; }
th, td { padding: 3px 8px; text-align: right; white-space: nowrap; }
tr + tr { border-top: 1px solid #eef0f3; }
th { color: #52606d; font-weight: 600; }
th:first-child, td:first-child { text-align: left; }
article { display: flex; gap: 14px; align-self: stretch; }
article img, .no-photo { flex: none; width: 160px; height: 140px; border-radius: 4px; background: #eef0f3; object-fit: contain; }
.no-photo { display: grid; place-items: center; color: #7b8794; font-size: 13px; }
article ul { margin: 6px 0 0; padding-left: 18px; }
.caption { margin-top: 0; font-weight: 600; }
.invented { color: #b44d00; font-size: 13px; }
`;
