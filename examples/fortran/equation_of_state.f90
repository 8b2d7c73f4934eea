!> Tabulates the equation of state of ionised hydrogen with radiation, as in a star. Then it does
!> what a hydrodynamics code does each step: from each cell's density and energy it finds the
!> temperature, the pressure and the speed of sound.
program equation_of_state
    use, intrinsic :: iso_fortran_env, only: dp => real64
    use texeldb
    implicit none(type, external)

    ! In SI: the gas constant for each kilogram, and the radiation constant.
    real(dp), parameter :: gas = 1.65e4_dp, radiation = 7.5657e-16_dp
    integer, parameter :: cells = 100000
    real(dp), allocatable :: state(:, :), density(:), truth(:), temperature(:), p(:), sound(:)
    type(texeldb_database) :: db
    type(texeldb_answers) :: answers

    call open_table()
    allocate (state(cells, 2))
    call random_number(state)
    density = 10**(6*state(:, 1) - 2)
    truth = 10**(3*state(:, 2) + 4.5_dp)

    state(:, 1) = density
    state(:, 2) = energy(density, truth)
    call db%lookup("eos", state, answers, solve_for="temperature", given="energy")
    temperature = answers%reals("temperature")

    state(:, 2) = temperature
    call db%lookup("eos", state, answers, gradient=.true.)
    p = answers%reals("pressure")
    sound = sqrt(answers%reals("dpressure/ddensity") + temperature/density**2* &
                 answers%reals("dpressure/dtemperature")**2/answers%reals("denergy/dtemperature"))
    call answers%free()
    call db%free()

    call report("temperature", temperature, truth, 1e-4_dp)
    call report("pressure", p, pressure(density, truth), 1e-4_dp)
    call report("speed of sound", sound, speed_of_sound(density, truth), 1e-3_dp)
    print '(i0, a)', cells, " cells agree with the formulas"

contains

    subroutine open_table()
        type(texeldb_builder) :: table
        type(texeldb_pack) :: pack
        real(dp) :: rho(81), t(121)
        integer :: i
        rho = [(10**(i/10.0_dp - 3), i=0, 80)]
        t = [(10**(i/30.0_dp + 4), i=0, 120)]

        call table%start("eos")
        call table%axis("density", rho)
        call table%axis("temperature", t)
        call table%add("pressure", pressure(spread(rho, 2, size(t)), spread(t, 1, size(rho))))
        call table%add("energy", energy(spread(rho, 2, size(t)), spread(t, 1, size(rho))))
        call table%log("density")
        call table%log("temperature")
        call table%log("pressure")
        call table%log("energy")
        call table%method("cubic")
        call table%inverse("temperature", "energy")
        call table%build(pack)
        call db%open(pack)
        call table%free()
        call pack%free()
    end subroutine

    elemental real(dp) function pressure(rho, t)
        real(dp), intent(in) :: rho, t
        pressure = gas*rho*t + radiation*t**4/3
    end function

    elemental real(dp) function energy(rho, t)
        real(dp), intent(in) :: rho, t
        energy = 1.5_dp*gas*t + radiation*t**4/rho
    end function

    elemental real(dp) function speed_of_sound(rho, t)
        real(dp), intent(in) :: rho, t
        speed_of_sound = sqrt(gas*t + t/rho**2*(gas*rho + 4*radiation*t**3/3)**2/ &
                              (1.5_dp*gas + 4*radiation*t**3/rho))
    end function

    subroutine report(name, found, exact, tolerance)
        character(*), intent(in) :: name
        real(dp), intent(in) :: found(:), exact(:), tolerance
        print '(a, ": within ", es7.1)', name, maxval(abs(found/exact - 1))
        if (.not. all(abs(found/exact - 1) < tolerance)) error stop "the table is too coarse"
    end subroutine

end program
