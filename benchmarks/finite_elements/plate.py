"""A free rectangular plate in scikit-fem: Argyris triangles bend, and quadratic ones carry plane stress."""

from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import eigsh, splu
from skfem import Basis, BilinearForm, ElementTriArgyris, ElementTriP2, LinearForm, MeshTri

POISSON = 0.3
QUADRATURE_ORDER = 10  # Exact for the product of two quintics.


class MeshedPlate:
    """Centred on the origin. A deflection is a column of the Argyris elements' unknowns."""

    def __init__(self, size, stiffness, areal_density, cell=0.011):
        self.half = np.array(size) / 2
        self.areal_density = areal_density
        mean = np.sqrt(np.prod(stiffness))
        self.rigidity = np.diag([*stiffness, (1 - POISSON) / 2 * mean])
        self.rigidity[0, 1] = self.rigidity[1, 0] = POISSON * mean
        mesh = MeshTri.init_tensor(*(np.linspace(-h, h, 2 * round(h / cell) + 1) for h in self.half))
        self.basis = Basis(mesh, ElementTriArgyris(), intorder=QUADRATURE_ORDER)
        self._plane = self.basis.with_element(ElementTriP2())
        self._areas = self.basis.dx.ravel()

    @cached_property
    def stiffness(self):
        return self._energy(self._curvatures, self.rigidity)

    @cached_property
    def mass(self):
        return BilinearForm(lambda u, v, _: self.areal_density * u * v).assemble(self.basis)

    def at(self, places):
        """(places, unknowns): reads a deflection at each (x, y). Its transpose applies point loads."""
        return self._probes(self.basis, places)

    def vibrations(self, count, added_mass=0):
        """The lowest angular frequencies and their shapes, without the three rigid motions."""
        mass = self.mass + added_mass
        squares, shapes = eigsh(self.stiffness, count + 3, mass, sigma=-1e3, v0=np.ones(self.basis.N))
        elastic = np.argsort(squares)[3:]
        return np.sqrt(squares[elastic]), shapes[:, elastic]

    def levelled(self, deflections):
        """The same deflections, measured from their mean planes."""
        moments = self._moments(self.basis)
        return deflections - self._planes @ np.linalg.solve(moments @ self._planes, moments @ deflections)

    def deflection(self, places, loads):
        """Under point loads that balance, measured from its mean plane."""
        corners = self.basis.nodal_dofs[0, self._corners[:3]]
        free = np.setdiff1d(np.arange(self.basis.N), corners)
        deflection = np.zeros(self.basis.N)
        deflection[free] = splu(self.stiffness[free][:, free].tocsc()).solve((loads @ self.at(places))[free])
        return self.levelled(deflection)

    def membrane_forces(self, places):
        """(places, 2, 3, quadrature points): Nxx, Nyy and Nxy from a unit pull along x, or y, at each place.

        The plate's own inertia balances each pull. It is as orthotropic in its plane as in bending.
        """
        by_x, by_y = (self._sampled(self._plane, lambda f, axis=axis: f.grad[axis]) for axis in (0, 1))
        strains = [sparse.hstack(row).tocsr() for row in ((by_x, 0 * by_x), (0 * by_y, by_y), (by_y, by_x))]
        total, about_x, about_y = self._moments(self._plane)
        means = sparse.csr_array(np.block([[total, 0 * total], [0 * total, total], [-about_y, about_x]]))
        held = sparse.bmat([[self._energy(strains, self.rigidity), means.T], [means, None]], format="csc")
        pulls = sparse.block_diag([self._probes(self._plane, places)] * 2).T.toarray()
        motion = splu(held).solve(np.pad(pulls, ((0, 3), (0, 0))))[:-3]
        forces = np.tensordot(self.rigidity, np.stack([strain @ motion for strain in strains]), 1)
        return forces.reshape(3, -1, 2, len(places)).transpose(3, 2, 0, 1)

    def geometric_stiffness(self, forces):
        """What membrane forces (3, quadrature points) add to the stiffness: tension stiffens."""
        x, y = self._slopes
        xx, yy, xy = (sparse.diags(force * self._areas) for force in forces)
        return x.T @ (xx @ x + xy @ y) + y.T @ (xy @ x + yy @ y)

    def reduced_geometric_stiffness(self, forces, shapes):
        """(..., shapes, shapes): the same for forces (..., 3, quadrature points), within a few shapes."""
        x, y = (slope @ shapes for slope in self._slopes)
        xx, yy, xy = np.moveaxis(forces * self._areas, -2, 0)
        rows = [
            xx @ (x[:, [i]] * x) + yy @ (y[:, [i]] * y) + xy @ (x[:, [i]] * y + y[:, [i]] * x)
            for i in range(shapes.shape[1])
        ]
        return np.stack(rows, axis=-2)

    def self_stresses(self, thickness, count):
        """(count, 3, quadrature points): the smoothest membrane forces that need no load, each of energy ½.

        Their Airy functions vanish at the rim, with their slopes. They are what resists double curvature.
        """
        xx, yy, twice_xy = self._curvatures
        forces = [yy, xx, -twice_xy / 2]
        energy = self._energy(forces, np.linalg.inv(12 * self.rigidity / thickness**2))
        clamped = [
            self.basis.get_dofs(lambda x, axis=axis: np.isclose(abs(x[axis]), self.half[axis])).all(
                ["u", "u_x", "u_y", "u_xy", "u_n", along]
            )
            for axis, along in enumerate(("u_yy", "u_xx"))
        ]
        free = np.setdiff1d(np.arange(self.basis.N), np.concatenate(clamped))
        values, airy = eigsh(
            energy[free][:, free], count, self.mass[free][:, free], sigma=0, v0=np.ones(len(free))
        )
        return np.stack([force[:, free] @ airy / np.sqrt(values) for force in forces]).transpose(2, 0, 1)

    @cached_property
    def _slopes(self):
        return [self._sampled(self.basis, lambda f, axis=axis: f.grad[axis]) for axis in (0, 1)]

    @cached_property
    def _curvatures(self):
        picks = (lambda f: f.hess[0, 0], lambda f: f.hess[1, 1], lambda f: 2 * f.hess[0, 1])
        return [self._sampled(self.basis, pick) for pick in picks]

    @cached_property
    def _planes(self):
        """(unknowns, 3): the deflections 1, x and y."""
        return splu(self.mass.tocsc()).solve(self.areal_density * self._moments(self.basis).T)

    @cached_property
    def _corners(self):
        return np.flatnonzero(np.isclose(abs(self.basis.mesh.p.T), self.half).all(axis=1))

    def _probes(self, basis, places):
        # A point exactly on the rim can be rounded out of the mesh.
        return basis.probes(np.clip(places, 1e-9 - self.half, self.half - 1e-9).T).tocsr()

    def _energy(self, strains, moduli):
        stacked = sparse.vstack(strains)
        return (stacked.T @ sparse.kron(moduli, sparse.diags(self._areas)) @ stacked).tocsr()

    @staticmethod
    def _moments(basis):
        """(3, unknowns): the integrals of a field times 1, x and y."""
        forms = (lambda v, _: 1.0 * v, lambda v, w: w.x[0] * v, lambda v, w: w.x[1] * v)
        return np.stack([LinearForm(form).assemble(basis) for form in forms])

    @staticmethod
    def _sampled(basis, pick):
        """(quadrature points, unknowns): one derivative of a field."""
        values = np.stack([pick(function[0]) for function in basis.basis])
        rows = np.broadcast_to(np.arange(values[0].size).reshape(values[0].shape), values.shape)
        columns = np.broadcast_to(basis.element_dofs[:, :, None], values.shape)
        return sparse.csr_matrix((values.ravel(), (rows.ravel(), columns.ravel())), (values[0].size, basis.N))
