import pytest

# In each, 1 belongs to the symbol and 2 to its neighbour.
SYMBOLS = [
    ("py", "A.f", "class A:\n  @d(1)\n  def f(s): pass\n  def g(s): return 2"),
    ("py", "f", "class A:\n  async def f(s, a=1): pass\nB = 2"),
    ("py", "K", "K: int = 1\ndef f():\n  K = 2"),
    ("py", "f", "@overload\ndef f(a=1): ...\ndef g(): 2\ndef f(a): pass"),
    ("py", "f.g", "def f():\n  def g(): return f'{x:>1}'\n  return 2"),
    ("js", "f", "export const f = () => 1, g = 2"),
    ("js", "A#f", "A.prototype.f = function f() { return 1 }; A.prototype.g = () => 2"),
    ("js", "A.#f", "class A { #f() { return `a1${b}` } g = 2 }"),
    ("js", "f", "module.exports = { f() { return /1/ }, g: 2 }"),
    ("js", "f", "function f() { return 1 }\nmodule.exports = { f: f, g: 2 }"),
    ("jsx", "App", "export default function App() { return <a b='1'>x</a> }\nlet b = 2"),
    ("ts", "A.f", "class A {\n @d(1)\n // why\n f(): string {}\n @d(2) g() {} }"),
    ("ts", "T", "type T = 1 | string; interface I { a: 2 }"),
    ("ts", "f", "function f(a: 1): void; function f(a) {} enum E { A = 2 }"),
    ("tsx", "App", "const App = <T,>(p: T) => <a>1</a>; const b = 2"),
    ("go", "(*S).F", "package a\nfunc (s *S[T]) F() int { return 1 }\nfunc (s R) F() int { return 2 }"),
    ("go", "A", "package a\nconst (\nA = 1\nB = 2\n)"),
    ("go", "S", "package a\ntype S struct { a [1]int }\nvar b = 2"),
    ("rs", "S::f", "impl<T> Tr for &'a S<T> { #[a(1)]\n/// doc\nfn f() {} fn g() { 2 } }"),
    ("rs", "S", "#[repr(align(1))]\nstruct S;\nimpl S { const K: u8 = 2; }"),
    ("java", "A.f", "class A { void f() {} @B(1) void f(int a) {} int g = 2; }"),
    ("java", "A.K", "class A { @B(1) static final int K = 0; A() { int K = 2; } }"),
    ("c", "f", "static char *f(void) { return 1; }\nint g = 2;"),
    ("c", "K", "#define K 1\n#define L 2\n"),
    ("c", "T", "typedef struct { int a[1]; } T; T b[2];"),
    ("c", "s", "struct s { int a[1]; }; struct s b[2];"),
    ("cpp", "A::f", "namespace n { template<int N = 1> int& A<N>::f() {} int g = 2; }"),
    ("h", "A::operator==", "class A { bool operator==(A) { return 1; } ~A() { 2; } };"),
    ("cs", "A.F", "namespace N { class A { [B(1)] void F() {} int P => 2; } }"),
    ("cs", "A", "namespace N { class A { A() { F(1); } } enum E { B = 2 } }"),
    ("cs", "A.K", 'namespace N;\nclass A { const string K = $"{b} 1"; int L = 2; }'),
    ("rb", "M::A#ok?", "module M\nclass A\ndef ok?\n<<~E\n 1\nE\nend\nK = 2\nend\nend"),
    ("rb", "A.f", "class A\ndef self.f\n'1'\nend\ndef g = 2\nend"),
    ("php", "A::f", '<?php class A { #[B] function f() { return "$a 1"; } const K = 2; }'),
    ("php", "A::K", "<?php class A { const K = 1; public $p = 2; }"),
    ("kt", "A.k", "class A {\n val k: Int = 1\n fun f() = 2\n}"),
    ("kt", "f", "class A {\n val k = 2\n fun f() = 1\n}"),
    ("swift", "A.f", "class A {\n func f() -> Int { return 1 }\n let k = 2\n}"),
    ("scala", "A.f", 'object A {\n def f() = s"1 $a"\n val k = 2\n}'),
    ("lua", "A:f", "function A:f() return '1' end\nfunction g() return 2 end"),
]
REFORMATTED = [
    ("py", "def f() -> A[b.C, D[E]] | None: pass", "def f() -> (\n  A[b.C, D[E]] | None\n): pass"),
    ("py", "def f() -> A[B] | C | None: pass", "def f() -> (\n  A[B] | C | None\n): pass"),
    ("py", "x = f(a, 'b', u'it\\'s')", 'x = f(\n  a,  # why\n  "b",\n  "it\'s",\n)'),
    ("py", "x = a + \\\n b; y = 1.; z = 0XFF", "x = (\n a\n + b\n)\ny = 1.0\nz = 0xff"),
    ("py", "for (a, b) in c:\n  return (a, b)", "for a, b in c:\n    return a, b"),
    ("py", "x = 'a' 'b' f'{c}'", 'x = f"ab{c}"'),
    ("py", "class A():\n  '''a\n  b '''", 'class A:\n    """a\n    b"""'),
    ("py", "from a import b, c\nwith a as b, c as d: e", "from a import (b, c,)\nwith (a as b, c as d,):\n e"),
    (
        "js",
        "const f = x => { return {'a': new B, c: .50} }",
        "const f = (x) => {\n return { a: new B(), c: 0.5, };\n};",
    ),
    ("js", "a = b && c || d\n;[1].f()", "a = (b && c) || d;\n/* why */ [1].f();"),
    ("js", "for (let a = 0; a < 1; a++) {}\nclass A { b = 1\n c() {}; }", "for(let a=0;a<1;a++){};class A{b=1;c(){}}"),
    ("jsx", "x = <a b='c'>one two <b/></a>", 'x = (\n<a b="c">\n one\n two{" "}\n <b />\n</a>\n);'),
    ("ts", "type A = 'a' | 'b'\ntype B = {a: 1, b: 2}", 'type A =\n | "a"\n | "b";\ntype B = { a: 1; b: 2; };'),
    ("ts", "f = a => 1", "f = (a) => 1;"),
    ("go", "package a\nfunc f() { g(a, b); h() }", "package a\n// why\nfunc f() {\n g(\na,\nb,\n)\n h()\n}"),
    ("rs", "fn f() { S { a: 1 }; }", "/// doc\nfn f() {\n S {\n a: 1,\n };\n}"),
    ("c", "#define K (1+2)\nint f() { return (1); }", "#define K (1 + 2) // why\nint f()\n{\n return 1;\n}"),
    ("rb", "def f(a); g 'b'; end", 'def f a\n  # why\n  g("b")\nend'),
    ("php", "<?php f('a', [1]);", '<?php\n# why\nf("a", [1,]);'),
    ("yaml", "a:\n  b: 1", "a:  \r\n\r\n  b: 1\r\n"),
]
EDITED = [
    ("py", "if a:\n  b\n  c", "if a:\n  b\nc"),
    ("py", "x = (a + b) * c", "x = a + b * c"),
    ("py", "x = (a,)", "x = (a)"),
    ("py", "x[a,]", "x[a]"),
    ("py", "f((a, b))", "f(a, b)"),
    ("py", "x = 'a b'", "x = 'a  b'"),
    ("py", "x = r'\\n'", "x = '\\n'"),
    ("py", "x = b'a'", "x = 'a'"),
    ("py", "x = f'{a}'", "x = '{a}'"),
    ("py", "x = '# a'", "x = '# b'"),
    ("py", "x = 1", "x = 1.0"),
    ("py", "def f():\n  'Rounds up.'", "def f():\n  'Rounds down.'"),
    ("js", "function f() { return a }", "function f() { return\n a }"),
    ("js", "for (a;;) {}", "for (;;a) {}"),
    ("js", "x = [a,,]", "x = [a,]"),
    ("js", "x = {a: 'b'}", "x = {a: b}"),
    ("ts", "type A = (B | C)[]", "type A = B | C[]"),
    ("cs", 'var a = $"{b:N2}";', 'var a = $"{b:N3}";'),
    ("rs", "fn f() { a }", "fn f() { a; }"),
    ("rb", "x = '\\n'", 'x = "\\n"'),
    ("rb", "x = (a + b) * c", "x = a + b * c"),
    ("php", "<?php f('$a');", '<?php f("$a");'),
    ("yaml", "a:\n  b: 1", "a:\nb: 1"),
]


@pytest.mark.parametrize(("suffix", "symbol", "text"), SYMBOLS)
def test_only_an_edit_to_the_symbol_itself_counts(code, suffix, symbol, text):
    path = f"a.{suffix}"
    code.write(path, text + "\n")
    assert code.save(f"{path}::{symbol}") == ""
    code.write(path, text.replace("2", "3") + "\n")
    assert code.check(f"{path}::{symbol}") == ("current", "", "")
    code.write(path, text.replace("1", "3") + "\n")
    assert code.check(f"{path}::{symbol}") == ("changed", "", "")


@pytest.mark.parametrize(
    ("suffix", "before", "after", "state"),
    [(*case, "current") for case in REFORMATTED] + [(*case, "changed") for case in EDITED],
)
def test_formatting_is_told_from_an_edit(code, suffix, before, after, state):
    code.write(f"a.{suffix}", before + "\n")
    code.save(f"a.{suffix}")
    code.write(f"a.{suffix}", after + "\n")
    digest_before = code.saved[f"a.{suffix}"]["h"]
    code.save(f"a.{suffix}")
    assert (code.saved[f"a.{suffix}"]["h"] == digest_before) == (state == "current")


def test_deeply_nested_code(code):
    code.write("a.js", "const a = " + "b + " * 5000 + "c")
    assert code.save("a.js::a") == ""


@pytest.mark.parametrize(
    ("spelling", "remark"),
    [
        ("a.py::refnd", "refnd was not found in a.py; did you mean A.refund or B.refund?"),
        ("a.py::refund", "refund is ambiguous in a.py; did you mean A.refund or B.refund?"),
        ("a.py::zzz", "zzz was not found in a.py."),
        ("a.py::.", ". was not found in a.py."),
        ("a.py:9-12", "Lines 9-12 are out of range: a.py has 4."),
        ("missing.py::f", ""),
        ("*.py", ""),
        (".", ""),
    ],
)
def test_saving_an_anchor_that_names_no_code(code, spelling, remark):
    code.write("a.py", "class A:\n  def refund(s): pass\nclass B:\n  def refund(s): pass\n")
    assert code.save(spelling) == remark
    assert code.saved[spelling] == {}
    code.check(spelling)
