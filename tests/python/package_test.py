import ast
import graphlib
from pathlib import Path

import texeldb
from texeldb import _core


def test_numpy_is_the_only_library_needed(run_script):
    printed = run_script("""
        import sys
        for name in ("pandas", "pyarrow", "xarray", "pyopencl", "scipy", "dask"):
            sys.modules[name] = None
        import texeldb
        db = texeldb.open(texeldb.table({"k": ["a"], "s": ["b"]}, key="k"), device="host")
        found = db.table().lookup(["a", "c"])
        print(found["s"].tolist())
        try:
            found.to_arrow()
        except ImportError as error:
            print(error)
    """)
    assert printed == "['b', None]\nto_arrow needs pyarrow: pip install pyarrow\n"


def test_the_modules_import_each_other_in_one_direction():
    imports = {}
    for path in Path(texeldb.__file__).parent.glob("_*.py"):
        nodes = ast.walk(ast.parse(path.read_text()))
        imports[path.stem] = {n.module for n in nodes if isinstance(n, ast.ImportFrom) and n.level}
    order = list(graphlib.TopologicalSorter(imports).static_order())
    assert order.index("_sql") < order.index("_database")


def test_the_stub_names_what_the_compiled_module_has():
    def declared(body):
        return public(map(name_of, body))

    def name_of(node):
        match node:
            case ast.AnnAssign(target) | ast.Assign([target]):
                return target.id
        return getattr(node, "name", "_")

    def public(names):
        return {name for name in names if not name.startswith("_")}

    stub = ast.parse(Path(texeldb.__file__).with_name("_core.pyi").read_text())
    assert declared(stub.body) == public(dir(_core))
    for node in stub.body:
        if isinstance(node, ast.ClassDef):
            compiled = getattr(_core, node.name)
            names = getattr(compiled, "__members__", dir(compiled))
            assert declared(node.body) == public(names), node.name
