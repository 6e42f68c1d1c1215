import { commit, contents, Fixture, git, write } from '../test/fixture.js';

test('a draft holds exactly the files that git would list', async () => {
  const fixture = new Fixture();
  const { folder } = fixture;
  commit(folder, { 'build/tracked.js': '', 'kept.log': '' });
  const names =
    `a.log keep.log top sub/top build/x sub/build/x sub/x.tmp x.tmp data/a data/keep docs/a/b/c.pdf docs/c.md
    s[1]/a.o s[1]/in/a.o s1/a.o #hash é.bin only/x sub/only private global sub/deep/gen/x sub/gen/x`.split(/\s+/);
  write(folder, {
    ...Object.fromEntries(names.map((name) => [name, ''])),
    '.gitignore':
      '\ufeff*.log\r\n!keep.log\n# note\n\n/top\nbuild/\ndata/*\n!data/keep\ndocs/**/*.pdf\n\\#hash\né.*  \nonly/\n',
    'sub/.gitignore': '!build/\n*.tmp\ndeep/gen\n',
    's[1]/.gitignore': '*.o',
    '.git/info/exclude': 'private\n',
    '../ignores': 'global\n',
  });
  git(folder, 'config core.excludesFile ../ignores');
  const listed = git(folder, 'ls-files -coz --exclude-standard').split('\0').slice(0, -1);
  const held = Object.keys(contents((await fixture.start()).files)).filter((path) => !path.endsWith('/'));
  expect(held.sort()).toEqual(listed.sort());
  expect(held).toContain('sub/build/x');
});
